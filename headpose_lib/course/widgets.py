"""Controls for a plain drawing function.

The picture goes into an image widget. `ipywidgets.interact` would put it in an output widget,
which swallows exceptions, so that a broken notebook seems to pass, and can make papermill hang.
"""

import base64
import inspect
import io
from collections.abc import Callable
from typing import Any

from headpose_lib.errors import HeadposeError

HINT = "Run this cell in JupyterLab to get the controls. The picture above is one of their states."


def explore(draw: Callable[..., None], **choices: Any) -> None:
    """Redraw ``draw`` when a control is let go.

    Give each argument (low, high) or (low, high, step) for a slider, or a list for a menu. A
    control starts at the function's default.
    """
    import ipywidgets

    controls, parameters = {}, inspect.signature(draw).parameters
    for name, choice in choices.items():
        control = ipywidgets.interactive.widget_from_abbrev(choice, parameters[name].default)
        control.description = name
        if control.has_trait("continuous_update"):
            control.continuous_update = False
        controls[name] = control
    _show(list(controls.values()), lambda: draw(**{n: c.value for n, c in controls.items()}))


def upload(draw: Callable[[Any], None], start: Any) -> None:
    """A button that hands an uploaded picture to ``draw``, which first gets ``start``."""
    import ipywidgets

    button = ipywidgets.FileUpload(description="Your photo")
    _show([button], lambda: draw(io.BytesIO(button.value[-1].content) if button.value else start))


def _show(controls: list[Any], draw: Callable[[], None]) -> None:
    import ipywidgets
    from IPython.display import display
    from IPython.utils.capture import capture_output

    picture = ipywidgets.Image(layout={"align_self": "flex-start", "max_width": "100%"})
    problem = ipywidgets.Label().add_class("redraw-problem")

    def redraw() -> None:
        with capture_output() as captured:
            draw()
        for output in captured.outputs:
            if png := output.data.get("image/png"):
                picture.value = png if isinstance(png, bytes) else base64.b64decode(png)

    def on_change(change: Any) -> None:
        try:
            redraw()
            problem.value = ""
        except Exception as error:  # no cell is running, so nothing else would show it
            problem.value = str(error) if isinstance(error, HeadposeError) else repr(error)

    redraw()
    for control in controls:
        control.observe(on_change, "value")
    panel = ipywidgets.VBox([*controls, picture, problem])
    view = {"model_id": panel.model_id, "version_major": 2, "version_minor": 0}
    display({"application/vnd.jupyter.widget-view+json": view, "text/plain": HINT}, raw=True)
