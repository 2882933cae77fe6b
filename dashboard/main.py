"""What `panel serve dashboard` runs for each browser tab."""

import panel as pn

from dashboard.page import page

if pn.state.served:
    page().servable()
