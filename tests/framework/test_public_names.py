import ast
import inspect
import re
from pathlib import Path

import hedgerow
import hedgerow_plugins


def imports(path):
    """(module, name) for each `from module import name` in a file."""
    nodes = ast.walk(ast.parse(path.read_text()))
    found = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return [(node.module, alias.name) for node in found for alias in node.names]


def test_the_built_in_plugins_use_only_public_names():
    files = Path(hedgerow_plugins.__file__).parent.rglob("*.py")
    used = {pair for file in files for pair in imports(file) if re.match(r"hedgerow\b", pair[0])}

    assert used
    assert used <= {("hedgerow", name) for name in hedgerow.__all__}


def test_every_public_function_and_method_documents_its_parameters():
    public = {name: getattr(hedgerow, name) for name in hedgerow.__all__}
    functions = {name: value for name, value in public.items() if inspect.isfunction(value)}
    for name, owner in public.items():
        for key in vars(owner) if inspect.isclass(owner) else []:
            overrides = any(hasattr(base, key) for base in owner.__bases__)
            if not (key.startswith("_") or overrides) and callable(getattr(owner, key)):
                functions[f"{name}.{key}"] = getattr(owner, key)

    assert len(functions) > 50
    for name, function in functions.items():
        takes = set(inspect.signature(function).parameters) - {"self"}
        assert function.__doc__, name
        assert not takes or "Parameters" in function.__doc__, name
