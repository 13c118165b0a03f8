#include "staging/watch/call_site.h"

#include "base/symbol.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- A function's name. dladdr knows only those that a file exports. ---- */

static bool holds(size_t file_bytes, size_t start, size_t bytes) {
  return start <= file_bytes && bytes <= file_bytes - start;
}

static void find_symbol(const char *file, size_t bytes, uintptr_t address, ru_text *name) {
  const ElfW(Ehdr) *header = (const void *)file;
  if (!holds(bytes, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
    return;
  const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
  for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
    if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) ||
        table->sh_link >= header->e_shnum || !holds(bytes, table->sh_offset, table->sh_size))
      continue;
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
      size_t start = sections[table->sh_link].sh_offset + symbols[i].st_name;
      if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && start < bytes &&
          address - symbols[i].st_value < symbols[i].st_size)
        RU_FORMAT(name->text, "%.*s", (int)strnlen(file + start, bytes - start), file + start);
    }
  }
}

/* A C++ name loses its parameters, which can fill a screen. */
static void demangle(ru_text *name) {
  char *(*next)(const char *, char *, size_t *, int *) = NULL;
  char *plain =
      ru_starts_with(name->text, "_Z") && RU_FIND_FUNCTION(next, RTLD_DEFAULT, "__cxa_demangle")
          ? next(name->text, NULL, NULL, NULL)
          : NULL;
  const char *parameters = plain ? strrchr(plain, '(') : NULL;
  if (parameters)
    RU_FORMAT(name->text, "%.*s", (int)(parameters - plain), plain);
  free(plain);
}

static ru_text function_at(const char *path, uintptr_t address) {
  ru_text name = {"a function without a name"};
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  size_t bytes = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
  void *mapped =
      bytes >= sizeof(ElfW(Ehdr)) ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  if (mapped != MAP_FAILED) {
    find_symbol(mapped, bytes, address, &name);
    munmap(mapped, bytes);
  }
  if (file >= 0)
    close(file);
  demangle(&name);
  return name;
}

/* ---- The program's frames ---- */

/* NULL if the frame is not the program's. MPI's bindings for other languages, and tracing tools,
 * lie between the program and staging. */
static const struct link_map *programs_file(const void *frame) {
  Dl_info where;
  struct link_map *object = NULL;
  if (!dladdr1(frame, &where, (void **)&object, RTLD_DL_LINKMAP))
    return NULL;
  const char *name = basename(object->l_name);
  bool is_tool =
      name[0] && where.dli_sname && strncasecmp(where.dli_sname, "MPI_", strlen("MPI_")) == 0;
  bool is_other = ru_starts_with(name, "librunup_staging") || ru_starts_with(name, "libmpi") ||
                  ru_starts_with(name, "libc.so");
  return is_tool || is_other ? NULL : object;
}

/* A frame has the address after its call, which may belong to the next line. */
static void append_frame(ru_text *place, const void *frame) {
  const struct link_map *object = programs_file(frame);
  if (!object)
    return;
  bool is_library = object->l_name[0] != '\0';
  uintptr_t address = (uintptr_t)frame - object->l_addr - 1;
  RU_APPEND(place->text, "%s%.60s (%s %#zx)", place->text[0] ? ", called from " : "",
            function_at(is_library ? object->l_name : "/proc/self/exe", address).text,
            is_library ? basename(object->l_name) : program_invocation_short_name, (size_t)address);
}

static bool is_first_visit(const void *frame) {
  enum { MOST_SITES = 256 };
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static const void *sites[MOST_SITES];
  pthread_mutex_lock(&lock);
  int at = 0;
  while (at < MOST_SITES && sites[at] && sites[at] != frame)
    at++;
  bool is_first = at < MOST_SITES && !sites[at];
  if (is_first)
    sites[at] = frame;
  pthread_mutex_unlock(&lock);
  return is_first;
}

ru_call_site ru_find_call_site(void) {
  enum { MOST_FRAMES = 32, NAMED_FRAMES = 2 };
  void *frames[MOST_FRAMES];
  int count = backtrace(frames, MOST_FRAMES);
  /* A sanitizer's own backtrace comes first. */
  int first = 1;
  while (first < count - 1 && !programs_file(frames[first]))
    first++;
  ru_call_site site = {.is_new = first < count && is_first_visit(frames[first])};
  for (int i = first; site.is_new && i < count && i < first + NAMED_FRAMES; i++)
    append_frame(&site.place, frames[i]);
  ru_make_printable(site.place.text);
  return site;
}
