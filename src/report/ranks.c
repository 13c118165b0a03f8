#include "report/ranks.h"

#include <stdlib.h>

bool ru_rank_list_allocate(ru_rank_list *ranks, int count) {
  size_t room = (size_t)count + 1;
  ranks->records = calloc(room, sizeof *ranks->records);
  ranks->views = calloc(room, sizeof *ranks->views);
  ranks->list = (const runup_rank **)calloc(room, sizeof(const runup_rank *));
  ranks->hardware = calloc(1, sizeof *ranks->hardware);
  return ranks->records && ranks->views && ranks->list && ranks->hardware;
}

void ru_rank_list_finish(ru_rank_list *ranks, int count) {
  for (int i = 0; i < count; i++) {
    ru_rank_view_fill(&ranks->views[i], &ranks->records[i]);
    ranks->views[i].rank.hardware =
        ru_hardware_kinds_find(ranks->hardware, ranks->records[i].locality.hardware_key);
    ranks->list[i] = &ranks->views[i].rank;
  }
}

void ru_rank_list_free(ru_rank_list *ranks) {
  free(ranks->records);
  free(ranks->views);
  free((void *)ranks->list);
  free(ranks->hardware);
  *ranks = (ru_rank_list){0};
}
