"""What makes the shipped models, results/ and the docs' figures. It is not in the wheel."""
