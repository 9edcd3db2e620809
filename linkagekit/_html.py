"""HTML templates, in which every value is escaped."""

from typing import Any


def render(package: str, template: str, **values: Any) -> str:
    """Fill a template that lies in the folder of one of our packages."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(f"linkagekit.{package}", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**values)
