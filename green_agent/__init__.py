"""The public API: what scripts call, and everything that a benchmark is written against.

`__init__.pyi` lists it. A name's module is imported on first use, so that a command pays only for what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
