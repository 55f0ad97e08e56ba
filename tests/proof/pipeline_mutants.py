"""The faulty pipelines, by the requirement that must catch each."""

import inspect

from tests.proof import pipeline_leaks, pipeline_losses, pipeline_untruths


def pipelines_in(module):
    classes = inspect.getmembers(module, inspect.isclass)
    return [member for name, member in classes if member.__module__ == module.__name__ and not name.startswith("_")]


FAULTY = [faulty for module in (pipeline_leaks, pipeline_losses, pipeline_untruths) for faulty in pipelines_in(module)]
MUTANTS = [(faulty.breaks, faulty.__name__, faulty) for faulty in FAULTY]
