"""The base of every part of a config: frozen, and strict about its keys."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from coupdate.errors import suggest


def _check_name(name: str) -> str:
    if not (name[:1].isalnum() and all(c.isalnum() or c in "_-." for c in name)):
        raise ValueError(f"'{name}' names files, so it may hold only letters, digits, _ - and .")
    return name


def _refuse_decimals(name: Any) -> Any:
    if isinstance(name, float):  # from the command line or another workflow's config
        raise ValueError(f"put the name in quotes: as a number, {name}0 would be read as {name}")
    return name


Name = Annotated[
    str, Field(max_length=60), BeforeValidator(_refuse_decimals), AfterValidator(_check_name)
]
Count = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    takes_options: ClassVar[bool] = False
    """Whether keys that are not fields are gathered into the field `options`."""

    @model_validator(mode="before")
    @classmethod
    def _sort_keys(cls, given: Any) -> Any:
        if given is None:  # a heading with nothing under it
            return {}
        if not isinstance(given, dict):
            return given
        unknown = {str(key): value for key, value in given.items() if key not in cls.model_fields}
        if cls.takes_options:
            return given | {"options": given.get("options", {}) | unknown}
        for key in unknown:
            raise ValueError(f"unknown key '{key}'. {suggest(key, cls.model_fields)}")
        return given
