#include "support.hpp"

extern "C" {
#include "findings/exclusion.h"
}

namespace exclusion_test {

using testing::EndsWith;

std::string exclusion(ru_scheduler scheduler, const std::vector<std::string> &names,
                      size_t capacity = RU_SENTENCES_SIZE) {
  ru_host_set hosts{};
  for (const std::string &name : names)
    ru_host_set_add(&hosts, name.c_str());
  char text[RU_SENTENCES_SIZE] = "";
  ru_append_exclusion(scheduler, &hosts, text, capacity);
  return text;
}

TEST(exclusion, each_scheduler_gets_its_own_form) {
  const std::vector<std::string> names = {"n08.site", "n09.site", "fat"};
  EXPECT_THAT(exclusion(RU_SLURM, names), EndsWith(" sbatch --exclude='fat,n[08-09]'"));
  EXPECT_THAT(exclusion(RU_FLUX, names),
              EndsWith(" flux batch --requires=-host:'fat,n[08-09].site'"));
  EXPECT_THAT(exclusion(RU_LSF, names),
              EndsWith(" bsub -R \"select[hname!='fat'&&hname!='n08.site'&&hname!='n09.site']\""));
  EXPECT_EQ(exclusion(RU_NO_SCHEDULER, names), "");
}

TEST(exclusion, slurm_gets_no_text_after_a_range) {
  EXPECT_THAT(exclusion(RU_SLURM, {"n01-ib.site", "n02-ib.site", "fat"}),
              EndsWith(" sbatch --exclude='fat,n01-ib,n02-ib'"));
}

TEST(exclusion, there_is_no_command_that_would_mislead) {
  EXPECT_EQ(exclusion(RU_SLURM, {"a'$(b)"}), "");
  EXPECT_EQ(exclusion(RU_SLURM, {"node1"}, exclusion(RU_SLURM, {"node1"}).size()), "");
  std::vector<std::string> scattered;
  for (int i = 0; i <= RU_HOST_RANGES; i++)
    scattered.push_back("n" + std::to_string(100 + (2 * i)));
  EXPECT_EQ(exclusion(RU_SLURM, scattered), "");
}

} // namespace exclusion_test
