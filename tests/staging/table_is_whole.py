"""table_is_whole.py LIBRARY COMPILER [OPTION...]: staging must stand in for every function of
mpi.h that has a buffer, under both of its names."""

import re
import subprocess
import sys

# Their untyped pointer is an attribute, a callback's state, an address or a result.
WITHOUT_DATA = re.compile(
    r"MPIX?_(T_|Session_init|Grequest_|Register_datarep|Status_|Abi_|Info_create_env|Op_create"
    r"|.*(attr|Attr_|keyval|Keyval_|errhandler|_FN|_fn)|Get_address|Address|Alloc_mem|Free_mem"
    r"|.*[dD]etach|Win_(allocate|shared_query))"
)


def output(*command, text=None):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


source = "#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"
header = output(*sys.argv[2:], "-E", "-P", "-x", "c", "-", text=source)
with_buffer = {
    name
    for name, parameters in re.findall(r"\bint\s+(MPIX?_\w+)\s*\(([^;]*);", header)
    if re.search(r"\bvoid\s*\*", parameters) and not WITHOUT_DATA.match(name)
}
exported = set(output("nm", "--dynamic", "--defined-only", sys.argv[1]).split())
missing = sorted(name for name in with_buffer if not {name, "P" + name} <= exported)
print(f"{len(with_buffer)} functions have a buffer. Missing: {missing}")
sys.exit(bool(missing) or len(with_buffer) < 100)
