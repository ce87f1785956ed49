"""Makes a public function from a class of keywords and the code that does the work."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields, replace
from inspect import Parameter, Signature, cleandoc
from typing import Any, ParamSpec, TypeVar

from .job import Job
from .keywords import Keyword, Keywords, explanations, keywords_in
from .result import Result

Arguments = ParamSpec("Arguments")
Given = TypeVar("Given", bound=Keywords)
Found = TypeVar("Found", bound=Result)


def takes(
    declared: Callable[Arguments, Given],
) -> Callable[[Callable[[Given, Job], Found]], Callable[Arguments, Found]]:
    """The function takes the fields of `declared`, checks them, and runs the work in a `Job`.

    Its docstring gains those of the keywords and of the result.
    """
    keywords = keywords_in(declared)

    def decorate(work: Callable[[Given, Job], Found]) -> Callable[Arguments, Found]:
        def function(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Found:
            from .script_job import ScriptJob

            given = declared(*args, **kwargs)
            given = replace(given, **{n: k.checked(getattr(given, n)) for n, k in keywords.items()})
            with nullcontext(given.job) if given.job else ScriptJob(given) as job:
                found = work(given, job)
                if "output_report" in keywords and (path := job.staged("output_report")):
                    path.write_text(found.log.page(job.progress), encoding="utf-8")
                if not given.job:
                    job.deliver()
            return found

        result = work.__annotations__["return"]
        function.__module__, function.__name__ = work.__module__, work.__name__
        function.__qualname__ = work.__name__
        function.__doc__ = _docstring(work, declared, result)
        vars(function).update(__signature__=_signature(declared, result), keywords=keywords)
        return function

    return decorate


def keywords_of(function: Callable[..., Any]) -> dict[str, Keyword]:
    return vars(function)["keywords"]


def _signature(declared: Any, result: type) -> Signature:
    positional = [each.name for each in fields(declared) if not each.kw_only]
    parameters = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if name in positional else Parameter.KEYWORD_ONLY,
            default=Parameter.empty if keyword.is_required else keyword.default,
        )
        for name, keyword in keywords_in(declared).items()
    ]
    return Signature(sorted(parameters, key=lambda each: each.kind), return_annotation=result)


def _docstring(work: Callable[..., Any], declared: Any, result: Any) -> str:
    """In NumPy's layout."""

    def section(title: str, names: list[str], texts: dict[str, str]) -> str:
        entries = (f"{name}\n    {texts.get(name, '')}" for name in names)
        return "\n".join([title, "-" * len(title), *entries])

    attributes = [each.name for each in fields(result)]
    return "\n\n".join(
        [
            cleandoc(work.__doc__ or ""),
            section("Parameters", list(keywords_in(declared)), explanations(declared)),
            section("Returns", [*attributes[1:], attributes[0]], explanations(result)),
        ]
    )
