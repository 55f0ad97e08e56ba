"""An audit as a page."""

from aac_conformance.operate.audit import render as words
from aac_conformance.operate.audit.checks import OWN_CHECKS
from aac_conformance.operate.audit.result import Audit
from aac_conformance.pages.readings import shown_readings
from aac_conformance.pages.rendering import render_page
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for

_GROUPS_SHOWN, _PLACES_SHOWN = 500, 100


def render(audit: Audit) -> str:
    requirements = REQUIREMENTS | requirements_for(audit.rules.base) | OWN_CHECKS
    return render_page(
        "operate/audit/templates/audit.html",
        audit=audit,
        words=words,
        groups=audit.groups[:_GROUPS_SHOWN],
        places_shown=_PLACES_SHOWN,
        requirements=requirements,
        readings=shown_readings(),
    )
