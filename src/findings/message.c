#include "findings/message.h"

#include "findings/rank_set.h"

void ru_write_finding(const runup_finding *finding, ru_long_text *message) {
  bool several = finding->rank_count > 1;
  RU_FORMAT(message->text, RU_MESSAGE_START("%s") "%s] %s\n  Where: %s %s", finding->severity_name,
            finding->id, finding->seen, several ? "ranks" : "rank", finding->ranks);
  if (finding->rank_count > RU_RANK_RANGES) /* then the list may be cut */
    RU_APPEND(message->text, " (%d in all)", finding->rank_count);
  RU_APPEND(message->text, " on %s, in step \"%s\".", finding->hosts, finding->step);
  if (finding->remedy[0])
    RU_APPEND(message->text, "\n  Try: %s", finding->remedy);
}
