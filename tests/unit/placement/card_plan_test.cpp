#include "made_up_node.hpp"
#include "support.hpp"

#include <algorithm>

extern "C" {
#include "placement/cards/card_plan.h"
#include "placement/cards/card_variables.h"
}

namespace card_plan_test {

using made_up::bridge;
using made_up::card;
using made_up::gpu;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class CardPlan : public testing::Test {
protected:
  void use(const made_up::File &file, ru_card_kind kind = RU_CARD_VERBS) {
    node = made_up::load(file.path());
    for (int c = 0; c < node->card_count; c++) {
      states.push_back({kind, "", true, 1, true, 0});
      RU_FORMAT(states.back().name, "cxi%d", c);
    }
  }

  // The cards of ranks on the GPUs at these buses.
  Variables cards_for(const Variables &buses) {
    std::vector<ru_card_request> requests;
    for (const std::string &bus : buses)
      requests.push_back(
          {ru_topology_gpu(node.get(), ("0000:" + bus + ":00.0").c_str()), &node->cpus, 0});
    choices.resize(buses.size());
    ru_plan_cards(node.get(), states.data(), requests.data(), static_cast<int>(buses.size()),
                  choices.data());
    Variables names;
    for (const ru_card_choice &choice : choices)
      names.emplace_back(choice.name);
    return names;
  }

  made_up::Topology node{nullptr, ru_topology_free};
  std::vector<ru_card_state> states;
  std::vector<ru_card_choice> choices;
};

TEST_F(CardPlan, EquallyNearCardsAreBalancedWhicheverGpusAreUsed) {
  use(made_up::epyc(1,
                    {bridge(gpu("10") + gpu("11") + gpu("12") + card("13", "a") + card("14", "b")),
                     bridge(gpu("20") + card("21", "c"))}));
  EXPECT_THAT(cards_for({"10", "12"}), ElementsAre("a", "b"));
  EXPECT_THAT(cards_for({"10", "10", "10", "10", "20"}),
              UnorderedElementsAre("a", "a", "b", "b", "c"));
}

TEST_F(CardPlan, OwnBridgeComesFirstAndThenAnIdleCardOfTheDomain) {
  use(made_up::epyc(
      2, {bridge(gpu("10") + gpu("11") + card("12", "a")), bridge(gpu("20") + card("21", "b"))}));
  EXPECT_THAT(cards_for({"20", "10"}), ElementsAre("b", "a"));
  EXPECT_THAT(cards_for({"10", "11"}), ElementsAre("a", "b"));
}

TEST_F(CardPlan, NoRankLeavesItsDomainForBalance) {
  use(made_up::frontier());
  EXPECT_THAT(cards_for({"d1", "d6"}), ElementsAre("hsn2", "hsn2"));
  states[2].is_usable = false;
  const Variables others = cards_for({"d1", "d6"});
  EXPECT_THAT(others, testing::Each(testing::AnyOf("hsn0", "hsn1", "hsn3")));
  EXPECT_NE(others[0], others[1]);
}

TEST_F(CardPlan, CrayMappingNamesEveryRank) {
  use(made_up::frontier(), RU_CARD_SLINGSHOT);
  cards_for({"d1", "d6", "c9", "ce", "d9", "de", "c1", "d1"});
  EXPECT_STREQ(choices[7].cray_mapping, "0:6;1:2-3;2:0-1,7;3:4-5");
  Variables alternating;
  for (int rank = 0; rank < 400; rank++)
    alternating.emplace_back(rank % 2 == 0 ? "c1" : "d1");
  cards_for(alternating);
  EXPECT_STREQ(choices[0].cray_mapping, ""); // a list that is cut short would abort MPI_Init
}

TEST_F(CardPlan, ARankOnEachGpuLoadsTheCardsEqually) {
  const made_up::File frontier = made_up::frontier();
  Variables paths = {frontier.path()};
  for (const std::string name : {"lassen-v100", "mi300a-cpx", "tioga-mi250x", "turin-h200"})
    if (!std::string(RUNUP_SHARED_DIR).empty())
      paths.push_back(RUNUP_SHARED_DIR "/topologies/" + name + ".xml");
  for (const std::string &path : paths) {
    node = made_up::load(path);
    states.assign(static_cast<size_t>(node->card_count), {RU_CARD_VERBS, "", true, 1, true, 0});
    std::vector<ru_card_request> requests;
    requests.reserve(static_cast<size_t>(node->gpu_count));
    for (int g = 0; g < node->gpu_count; g++)
      requests.push_back({&node->gpus[g], &node->cpus, 0});
    choices.resize(requests.size());
    ru_plan_cards(node.get(), states.data(), requests.data(), node->gpu_count, choices.data());
    for (int c = 0; c < node->card_count; c++)
      EXPECT_EQ(std::count_if(choices.begin(), choices.end(),
                              [&](const ru_card_choice &choice) {
                                return std::string(choice.pci) == node->cards[c].pci;
                              }),
                node->gpu_count / node->card_count)
          << path << " " << node->cards[c].name;
  }
}

TEST(CardVariables, UcxUsesVerbsOnlyWithSuchATransport) {
  EXPECT_TRUE(ru_ucx_may_use_verbs(Env({})));
  for (const std::string list : {"", "all", "rc,sm", " sm , DC_X\r", "ib", "^tcp", "^ud"})
    EXPECT_TRUE(ru_ucx_may_use_verbs(Env(Variables{"UCX_TLS=" + list}))) << list;
  for (const std::string list : {"tcp,sm,self", "sm", "^ib", "^knem,ib"})
    EXPECT_FALSE(ru_ucx_may_use_verbs(Env(Variables{"UCX_TLS=" + list}))) << list;
}

} // namespace card_plan_test
