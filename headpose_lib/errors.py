"""The exception for mistakes that a user can mend."""


class HeadposeError(ValueError):
    """Bad input, missing data or a damaged file. The message names the cause."""
