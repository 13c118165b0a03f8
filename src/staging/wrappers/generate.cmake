# Writes the MPI functions of the staging library, from the rows of calls.cmake, as plain C. Read or
# step through the result, wrappers.c in this folder's build folder.

# What the program calls. MPI_ and PMPI_ each have one, since Fortran bindings call the second name.
set(entry_template [[
RUNUP_API int @symbol@(@parameters@) {
  static ru_function _Atomic known;
  __typeof__(@name@) *next = (__typeof__(@name@) *)ru_next_function(&known, "@symbol@");
  if (!next)
    return MPI_ERR_UNSUPPORTED_OPERATION;
  if (@passes_through@)
    return next(@arguments@);
  return staged_@name@(next@more_arguments@);
}
]])

# The bodies of staged_<name>. In the first, `type` is ru_buffer_call or ru_request_call.
set(described_body [[
  __attribute__((cleanup(@type@_unwind))) @type@ call = {
      .name = "@name@",
      @fields@};
  int code = MPI_SUCCESS;
  if (@type@_begin(&call))
    code = next(@arguments@);
  return @type@_end(&call, code);
]])
set(other_body [[
  return ru_after_communicating(next(@arguments@));
]])
set(joining_body "  ru_layer_expect_other_job();\n${other_body}")
set(own_body [[
  return @own_function@(next@more_arguments@);
]])

# Appends the three functions of one name. It reads `body`, `type` and `fields` from its caller.
function(write_functions name parameters count_type)
  string(REGEX REPLACE "[ \n]+" " " parameters "${parameters}")
  string(REPLACE "[]" "" names "${parameters}")
  string(REPLACE "," ";" names "${names}")
  list(TRANSFORM names REPLACE ".*[ *]" "")
  list(REMOVE_ITEM names "" void)
  list(JOIN names ", " arguments)
  if(arguments)
    set(more_parameters ", ${parameters}")
    set(more_arguments ", ${arguments}")
  endif()
  foreach(parameter IN LISTS names)
    if(DEFINED ${type}_field_${parameter})
      string(APPEND fields ",\n      ${${type}_field_${parameter}}")
    endif()
  endforeach()
  if(type STREQUAL "ru_buffer_call")
    string(APPEND fields ",\n      .count_width = sizeof(${count_type})")
  endif()
  string(CONFIGURE "${body}" body @ONLY)
  set(text "\nstatic int staged_${name}(__typeof__(${name}) *next${more_parameters}) {\n${body}}\n")
  foreach(symbol ${name} P${name})
    string(CONFIGURE "${entry_template}" entry @ONLY)
    string(APPEND text "\n${entry}")
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY runup_wrappers "${text}")
endfunction()

function(directive text)
  set_property(GLOBAL APPEND_STRING PROPERTY runup_wrappers "\n#${text}\n")
endfunction()

# A function with a COUNT, DISPLACEMENT or POSITION also has a form for large counts, <name>_c.
function(wrap parameters)
  string(REGEX REPLACE "COUNT|DISPLACEMENT" int usual "${parameters}")
  string(REPLACE POSITION MPI_Aint usual "${usual}")
  string(REGEX REPLACE "COUNT|POSITION" MPI_Count large "${parameters}")
  string(REPLACE DISPLACEMENT MPI_Aint large "${large}")
  foreach(name IN LISTS ARGN)
    write_functions(${name} "${usual}" int)
    if(NOT large STREQUAL usual AND NOT name MATCHES "^MPIX_")
      directive("if MPI_VERSION >= 4")
      write_functions(${name}_c "${large}" MPI_Count)
      directive(endif)
    endif()
  endforeach()
endfunction()

# ---- The rows of calls.cmake ----

set(passes_through "ru_layer_is_paused()")

function(buffer_call kind form parameters)
  set(body "${described_body}")
  set(type ru_buffer_call)
  set(fields ".kind = &${kind}_kind,\n      .form = RU_${form}")
  wrap("${parameters}" ${ARGN})
endfunction()

function(collective kind parameters blocking nonblocking)
  buffer_call(${kind} BLOCKING "${parameters}" ${blocking})
  buffer_call(${kind} NONBLOCKING "${parameters}, MPI_Request *request" ${nonblocking})
  string(APPEND parameters ", MPI_Info info, MPI_Request *request")
  directive("if RU_HAVE_MPI_4_CALLS")
  buffer_call(${kind} PERSISTENT "${parameters}" ${blocking}_init)
  directive("elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)")
  string(REPLACE MPI_ MPIX_ extension ${blocking}_init)
  buffer_call(${kind} PERSISTENT "${parameters}" ${extension})
  directive(endif)
endfunction()

function(request_call action parameters)
  set(body "${described_body}")
  set(type ru_request_call)
  set(fields ".action = RU_${action}")
  wrap("${parameters}" ${ARGN})
endfunction()

function(other_call name parameters)
  set(body "${other_body}")
  wrap("${parameters}" ${name})
endfunction()

function(joining_call name parameters)
  set(body "${joining_body}")
  wrap("${parameters}" ${name})
endfunction()

function(own_call name parameters own_function)
  set(body "${own_body}")
  wrap("${parameters}" ${name})
endfunction()

set_property(GLOBAL PROPERTY runup_wrappers "/* Made from calls.cmake. Do not edit it. */
#include \"staging/wrappers/wrapper.h\"
")
include("${CMAKE_CURRENT_LIST_DIR}/fields.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/calls.cmake")
get_property(wrappers GLOBAL PROPERTY runup_wrappers)
file(CONFIGURE OUTPUT wrappers/wrappers.c CONTENT "@wrappers@" @ONLY)
