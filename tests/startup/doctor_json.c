/* Reads the output of `runup doctor --json` for 3 ranks on A and 1 on B.
 * Usage: doctor_json DEVICE_NAME, or "" for a job without devices. Other ranks print nothing. */
#include "expect.h"

#include <jansson.h>

static void expect_rank(json_t *entry, int index, const char *device_name) {
  int rank = -1;
  int local_rank = -1;
  const char *host = "";
  const char *cpus = "";
  json_t *device = NULL;
  EXPECT(json_unpack(entry, "{si ss si ss so}", "rank", &rank, "host", &host, "local_rank",
                     &local_rank, "cpus", &cpus, "device", &device) == 0);
  EXPECT(rank == index && local_rank == index % 3 && same(host, index < 3 ? "A" : "B") && cpus[0]);
  if (!device_name[0]) {
    EXPECT(json_is_null(device));
    return;
  }
  int ordinal = -1;
  const char *pci = "";
  const char *uuid = "";
  const char *name = "";
  char expected_pci[32];
  (void)snprintf(expected_pci, sizeof expected_pci, "0000:a%d:00.0", local_rank);
  EXPECT(json_unpack(device, "{si ss ss ss}", "index", &ordinal, "pci", &pci, "uuid", &uuid, "name",
                     &name) == 0);
  EXPECT(ordinal == local_rank && same(pci, expected_pci) && uuid[0] && same(name, device_name));
}

int main(int argc, char **argv) {
  if (ungetc(getchar(), stdin) == EOF)
    return EXIT_SUCCESS;
  json_t *report = json_loadf(stdin, JSON_REJECT_DUPLICATES, NULL);
  json_t *ranks = NULL;
  json_t *findings = NULL;
  const char *verdict = "";
  const char *claim = "";
  int schema = 0;
  EXPECT(json_unpack(report, "{si so so s{ss ss}}", "schema", &schema, "ranks", &ranks, "findings",
                     &findings, "device_mpi", "verdict", &verdict, "claim", &claim) == 0);
  const char *device_name = argv[argc - 1];
  EXPECT(schema == 1 && json_array_size(ranks) == 4);
  /* Under HIP there is no decoy, so a plain MPI is "broken" only if it says that it lacks support.
   */
  EXPECT(same(verdict, RUNUP_HAVE_CUDA || same(claim, "no") ? "broken" : "untested"));
  for (size_t i = 0; i < json_array_size(ranks); i++)
    expect_rank(json_array_get(ranks, i), (int)i, device_name);
  for (size_t i = 0; i < json_array_size(findings); i++)
    printf("finding %s\n", json_string_value(json_object_get(json_array_get(findings, i), "id")));
  json_decref(report);
  puts(expect_failures ? "bad JSON" : "good JSON");
  return test_status();
}
