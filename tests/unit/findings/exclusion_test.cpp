#include "support.hpp"

extern "C" {
#include "findings/exclusion.h"
}

static std::string exclusion(ru_scheduler scheduler, const std::vector<std::string> &names,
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
  EXPECT_EQ(exclusion(RU_SLURM, names), "To avoid these nodes: sbatch --exclude='fat,n[08-09]'");
  EXPECT_EQ(exclusion(RU_FLUX, names),
            "To avoid these nodes: flux batch --requires=-host:'fat,n[08-09].site'");
  EXPECT_EQ(exclusion(RU_LSF, names), "To avoid these nodes: bsub -R \"select[hname!='fat'&&"
                                      "hname!='n08.site'&&hname!='n09.site']\"");
  EXPECT_EQ(exclusion(RU_NO_SCHEDULER, names), "");
}

TEST(exclusion, slurm_gets_no_text_after_a_range) {
  EXPECT_EQ(exclusion(RU_SLURM, {"n01-ib.site", "n02-ib.site", "fat"}),
            "To avoid these nodes: sbatch --exclude='fat,n01-ib,n02-ib'");
}

TEST(exclusion, there_is_no_command_that_would_mislead) {
  EXPECT_EQ(exclusion(RU_SLURM, {"a'$(b)"}), "");
  EXPECT_EQ(exclusion(RU_SLURM, {"node1"}, 40), "");
  std::vector<std::string> scattered;
  for (int i = 0; i <= RU_HOST_RANGES; i++)
    scattered.push_back("n" + std::to_string(100 + (2 * i)));
  EXPECT_EQ(exclusion(RU_SLURM, scattered), "");
}
