"""CMake writes this module; see ../CMakeLists.txt."""

VERSION: str
LIBRARY: str  # relative to the prefix
