"""Lets the extension take the plainest calls of a function by itself."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def behind(front: Callable[[Any, str], Any]) -> Callable[[Function], Function]:
    """What stands in front keeps the function's signature and docstring."""

    def decorate(whole: Function) -> Function:
        bare = inspect.Signature(
            [
                parameter.replace(annotation=parameter.empty)
                for parameter in inspect.signature(whole).parameters.values()
            ]
        )
        doc = f"{whole.__name__}{bare}\n--\n\n{whole.__doc__ or ''}"
        return cast(Function, front(whole, doc))

    return decorate
