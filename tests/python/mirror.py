"""mirror.py HEADER...: the package's structs, words and functions are those of the C headers."""

import ctypes
import dataclasses
import re
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

from runup import _answers, _library, _options, _types

NOT_IN_PYTHON = re.compile(
    "runup_choose|runup_buffer_.*"
    "|runup_tool_(listen|path_for_mask|hosts_of|node_of|check_mixed_pairs|compare_speeds)"
)
NO_KEYWORD = re.compile(r"size|log_context|own_kokkos|reserved(_\d+)?")

source = "".join(Path(header).read_text() for header in sys.argv[1:])
source = re.sub(r"/\*.*?\*/|^#[^\n]*", "", source, flags=re.DOTALL | re.MULTILINE)
problems = []


def compare(what, in_c, in_python):
    if in_c != in_python:
        problems.append(f"{what}:\n  C      {in_c}\n  Python {in_python}")


def class_name(c_name):
    return c_name.removeprefix("runup_").title().replace("_", "")


def python_struct(c_name):
    name = class_name(c_name)
    return getattr(_options, name + "Struct", None) or _answers.struct_of(getattr(_types, name))


def same_words(constants, words):
    """Each constant is one prefix and its word. Only RUNUP_OK lacks the prefix of its fellows."""
    prefixes = set()
    for constant, word in zip(constants, words):
        ending = "_" + word.upper().replace("-", "_")
        if not constant.endswith(ending):
            return False
        prefixes.add(constant.removesuffix(ending) if word != "ok" else "RUNUP_ERR")
    return len(prefixes) == 1 and len(constants) == len(words)


def compare_words(what, constants, hint):
    if get_origin(hint) is not Literal or not same_words(constants, get_args(hint)):
        compare(what, constants, hint)


enums = {
    name: [constant.strip() for constant in body.split(",")]
    for name, body in re.findall(r"typedef enum (\w+) {(.*?)}", source, re.DOTALL)
}
structs = dict(re.findall(r"typedef struct (\w+) {(.*?)}", source, re.DOTALL))
PLAIN = {
    "int": ctypes.c_int,
    "unsigned": ctypes.c_uint,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "char*": ctypes.c_char_p,
    "void": None,
    "void*": ctypes.c_void_p,
    "runup_kokkos_bridge*": ctypes.c_void_p,
    "runup_log_fn": _options.LogFunction,
    **dict.fromkeys(["int*", "char***", "MPI_Comm", "MPI_Comm*"], ctypes.c_void_p),  # opaque here
    **dict.fromkeys(enums, ctypes.c_uint),
}


def c_type(text):
    text = re.sub(r"\bconst\b|\s", "", text)
    if text in PLAIN:
        return PLAIN[text]
    return ctypes.POINTER(c_type(text[:-1])) if text.endswith("*") else python_struct(text)


def split(declaration):
    return re.fullmatch(r"\s*(.*?)\s*(\w+)\s*", declaration, re.DOTALL).groups()


def signature(result, arguments):
    arguments = [] if arguments == "void" else arguments.split(",")
    return (c_type(result), *(c_type(split(argument)[0]) for argument in arguments))


def fields_of(body):
    """Each field's name, its ctypes type, and its type as C spells it."""
    for declaration in body.split(";")[:-1]:
        if callback := re.fullmatch(r"(.*)\(\*(\w+)\)\((.*)\)", declaration, re.DOTALL):
            yield callback[2], ctypes.CFUNCTYPE(*signature(callback[1], callback[3])), ""
            continue
        first, *others = declaration.split(",")
        spelling, name = split(first)
        for each in (name, *(other.strip(" \n*") for other in others)):
            yield each, c_type(spelling), spelling


for name, body in structs.items():
    fields = list(fields_of(body))
    struct = python_struct(name)
    compare(name, [field[:2] for field in fields], struct._fields_)
    if hasattr(struct, "keywords"):
        hints = struct.keywords
        wanted = [field[0] for field in fields if not NO_KEYWORD.fullmatch(field[0])]
        compare(f"the keywords for {name}", wanted, list(hints))
    else:
        hints = {f.name: f.type for f in dataclasses.fields(getattr(_types, class_name(name)))}
    for field, _, spelling in fields:
        if spelling in enums:
            compare_words(f"{name}.{field}", enums[spelling], hints.get(field))

for name in ("runup_status", "runup_capability"):  # no field has these
    compare_words(name, enums[name], getattr(_types, class_name(name)))

bits = re.findall(r"(RUNUP_OPS_\w+) = (\d+)", source)
compare_words("check_ops", [name for name, _ in bits], _types.CheckOp)
compare("check_ops", [int(value) for _, value in bits], [1 << at for at in range(len(bits))])

log = re.search(r"typedef (\w+) \(\*runup_log_fn\)\((.*?)\)", source)
compare("runup_log_fn", ctypes.CFUNCTYPE(*signature(*log.groups())), _options.LogFunction)

functions = {**_library.FUNCTIONS, **_library.MPI_FUNCTIONS}
for head, arguments in re.findall(r"RUNUP_API ([^(]+)\((.*?)\)", source, re.DOTALL):
    result, name = split(head)
    if not NOT_IN_PYTHON.fullmatch(name):
        compare(name, signature(result, arguments), functions.pop(name, None))
compare("functions that C lacks", [], list(functions))

if problems:
    sys.exit("src/python differs from the header in " + "\n".join(problems))
print(f"{len(structs)} structs and {len(enums)} enumerations agree")
