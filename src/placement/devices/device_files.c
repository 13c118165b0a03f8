/* The device files that a runtime needs, which a container, a group or a scheduler may withhold. */
#include "placement/devices/devices.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 if the process may open the file, or any one of a numbered set; else the reason. The
 * file is not opened, since that can wake a GPU. */
static int try_file(const ru_device_file *file, ru_text *path) {
  RU_FORMAT(path->text, "%s%s", file->path, file->count > 0 ? "*" : "");
  if (file->count == 0)
    return euidaccess(file->path, R_OK | W_OK) == 0 ? 0 : errno;
  int reason = ENOENT;
  for (int number = file->first; number < file->first + file->count; number++) {
    ru_text each;
    RU_FORMAT(each.text, "%s%d", file->path, number);
    if (euidaccess(each.text, R_OK | W_OK) == 0)
      return 0;
    /* A scheduler withholds the GPUs of other jobs, so a refusal by a file's mode says more. */
    if (errno != ENOENT && reason != EACCES) {
      reason = errno;
      if (reason == EACCES)
        *path = each;
    }
  }
  return reason;
}

static void advise_on_group(const char *path, char *remedy, size_t capacity) {
  struct stat status;
  if (stat(path, &status) != 0 || status.st_gid == 0 || (status.st_mode & S_IWGRP) == 0) {
    ru_format(remedy, capacity,
              "Ask the administrator for read and write access to it, usually through a group.");
    return;
  }
  struct group entry;
  struct group *found = NULL;
  char room[4096];
  char name[64];
  if (getgrgid_r(status.st_gid, &entry, room, sizeof room, &found) == 0 && found)
    RU_FORMAT_PRINTABLE(name, "%s", found->gr_name);
  else
    RU_FORMAT(name, "%u", (unsigned)status.st_gid);
  ru_format(remedy, capacity,
            "Join its group: have `usermod -aG %s $USER` run, and log in again. A container needs "
            "--group-add %u, or under Podman --group-add keep-groups.",
            name, (unsigned)status.st_gid);
}

static bool explain(const ru_vendor *vendor, const char *path, int reason, ru_text *seen,
                    char *remedy, size_t capacity) {
  if (reason == EACCES) {
    RU_FORMAT(seen->text, " This user may not open the device file %s.", path);
    advise_on_group(path, remedy, capacity);
    return true;
  }
  if (reason != ENOENT && reason != EPERM)
    return false;
  RU_FORMAT(seen->text, " The device file %s is %s.", path,
            reason == ENOENT ? "missing" : "forbidden by the process's control group");
  ru_format(remedy, capacity,
            "In a container, bind it in: %s. Outside one, %s. Ask the scheduler for GPUs, and run "
            "on a node that has them.",
            vendor->advice[RU_ADVICE_PASS_DEVICE_FILES],
            reason == ENOENT ? "the node has no GPU, or its driver is not loaded"
                             : "the job was given no GPU");
  return true;
}

bool ru_explain_device_files(const ru_vendor *vendor, bool found_none, ru_text *seen, char *remedy,
                             size_t capacity) {
  for (const char *const *other = vendor->other_driver_files; *other; other++)
    if (euidaccess(*other, F_OK) == 0)
      return false;
  for (const ru_device_file *file = vendor->device_files; file->path; file++) {
    ru_text path;
    int reason = try_file(file, &path);
    if (reason != 0 && !(reason == ENOENT && file->made_on_demand && found_none))
      return explain(vendor, path.text, reason, seen, remedy, capacity);
  }
  return false;
}
