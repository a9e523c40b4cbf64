"""Usage: python -I -S check CERTIFICATE. Exit status: 0 verified, 1 rejected, 2 unreadable."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        return 2
    checker = _this_package()
    try:
        claim = checker.verify(checker.read(Path(arguments[0]).read_text("utf-8-sig")))
    except (OSError, UnicodeDecodeError, checker.Unreadable) as error:
        print(f"unreadable: {error}", file=sys.stderr)
        return 2
    except checker.Rejected as error:
        print(f"rejected: {error}")
        return 1
    print(f"verified: {claim}")
    return 0


def _this_package() -> Any:
    """Load the folder by its path, so that a copy works under any name."""
    spec: Any = spec_from_file_location("checker", Path(__file__).with_name("__init__.py"))
    sys.modules["checker"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
