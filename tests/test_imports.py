"""What import-linter's contracts cannot see."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other():
    """The contract compares siblings, so it misses a cycle through a package's `__init__`."""
    graph = grimp.build_graph("headpose_lib", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the files
    assert order.index("headpose_lib.errors") < order.index("headpose_lib.storage")
