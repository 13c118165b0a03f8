#include "support.hpp"

#include <cstddef>
#include <memory>

extern "C" {
#include "settings/device_request.h"
#include "settings/settings.h"
#include "settings/table.h"
}

namespace settings_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Settings : public testing::Test {
protected:
  void read(const Variables &variables, const runup_options *given = nullptr, bool gpu = true) {
    *findings = ru_findings();
    ru_settings_read(&settings, given, Env(variables), gpu, findings.get());
  }

  std::vector<int> requested_map(const Variables &variables, std::string flag = "",
                                 int kokkos_version = 40300) {
    runup_options programs = RUNUP_OPTIONS_INIT;
    programs.device_map = "7,6";
    read(variables, &programs);
    char *argv[] = {flag.data(), flag.data(), nullptr};
    ru_device_request request;
    ru_request_read(&request, &settings, Env(variables), 2, argv, kokkos_version, findings.get());
    return {request.map.at, request.map.at + request.map.count};
  }

  std::string words(ru_finding_id id) const {
    const ru_finding_text &raised = findings->raised[id].text;
    return std::string(raised.seen) + raised.remedy;
  }

  ru_settings settings{};
  const runup_options &options = settings.options;
  std::unique_ptr<ru_findings> findings = std::make_unique<ru_findings>();
};

TEST_F(Settings, Defaults) {
  read({});
  EXPECT_EQ(options.gpu, RUNUP_GPU_REQUIRE);
  EXPECT_EQ(options.thread_level, RUNUP_THREAD_FUNNELED);
  EXPECT_EQ(options.check_ops, unsigned{RUNUP_OPS_P2P});
  EXPECT_EQ(options.timeout, 60);
  EXPECT_FALSE(ru_raised_error(findings.get()));
  read({}, nullptr, false);
  EXPECT_EQ(options.gpu, RUNUP_GPU_OFF);
}

TEST_F(Settings, TakesValuesAsPeopleTypeThem) {
  read({"RUNUP_ORDER= MPI-First\r", "RUNUP_CHECK_OPS=Collectives , one-sided\r\n",
        "RUNUP_TIMEOUT=\t2.5 ", "RUNUP_DEVICE_MAP=3, 12\r",
        "RUNUP_GPU= ", "RUNUP_LOCAL_RANK_VAR=SEAT\r"});
  EXPECT_EQ(words(RU_BAD_SETTING), "");
  EXPECT_EQ(options.order, RUNUP_ORDER_MPI_FIRST);
  EXPECT_EQ(options.check_ops,
            unsigned{RUNUP_OPS_P2P | RUNUP_OPS_COLLECTIVES | RUNUP_OPS_ONE_SIDED});
  EXPECT_EQ(options.timeout, 2.5);
  EXPECT_EQ(settings.device_map.at[1], 12);
  EXPECT_EQ(options.gpu, RUNUP_GPU_REQUIRE);
  EXPECT_STREQ(settings.local_rank_var, "SEAT");
}

TEST_F(Settings, EveryListedWordIsAcceptedAndEveryOtherRefused) {
  for (int i = 0; ru_setting_at(i) != nullptr; i++) {
    const ru_setting &setting = *ru_setting_at(i);
    const std::string name = setting.about.name;
    for (const char *word : setting.words) {
      if (word == nullptr)
        continue;
      read({name + "=" + word});
      EXPECT_EQ(words(RU_BAD_SETTING) + words(RU_UNKNOWN_SETTING), "");
      EXPECT_THAT(setting.about.values, HasSubstr(word));
    }
    read({name + "=no such\x1b"});
    EXPECT_THAT(words(RU_BAD_SETTING), ContainsRegex(name + ".*\"no such[?]\""));
    EXPECT_THAT(words(RU_BAD_SETTING), HasSubstr(setting.about.values));
  }
}

TEST_F(Settings, RefusesBadNumbers) {
  std::string long_map = "RUNUP_DEVICE_MAP=0";
  for (int i = 0; i < RU_MAX_MAP_ENTRIES; i++)
    long_map += ",0";
  for (const std::string &variable : Variables{
           "RUNUP_TIMEOUT=0", "RUNUP_TIMEOUT=-1", "RUNUP_TIMEOUT=nan", "RUNUP_TIMEOUT=inf",
           "RUNUP_TIMEOUT=5s", "RUNUP_TIMEOUT=1e9", "RUNUP_DEVICE_MAP=0,,1", "RUNUP_DEVICE_MAP=-1",
           "RUNUP_DEVICE_MAP=0 1", "RUNUP_DEVICE_MAP=4294967296", long_map}) {
    read({variable});
    EXPECT_TRUE(ru_raised_error(findings.get())) << variable;
    EXPECT_EQ(options.timeout, 60);
    EXPECT_EQ(settings.device_map.count, 0);
  }
}

TEST_F(Settings, DevicesPerRankRunsFrom1To64) {
  read({});
  EXPECT_EQ(options.devices_per_rank, 1);
  read({"RUNUP_DEVICES_PER_RANK= 64\r"});
  EXPECT_EQ(options.devices_per_rank, 64);
  for (const std::string value : {"0", "65", "-1", "2.0", "2,2", "4294967298"}) {
    read({"RUNUP_DEVICES_PER_RANK=" + value});
    EXPECT_THAT(words(RU_BAD_SETTING), ContainsRegex(" 1[^0-9]+64")) << value;
    EXPECT_EQ(options.devices_per_rank, 1);
  }
  runup_options given = RUNUP_OPTIONS_INIT;
  for (const int value : {-1, 0, 3, 65}) {
    given.devices_per_rank = value;
    read({}, &given);
    EXPECT_EQ(ru_raised_error(findings.get()), value < 0 || value > 64);
    EXPECT_EQ(options.devices_per_rank, value == 3 ? 3 : 1);
  }
}

TEST_F(Settings, ReservedFieldMustBeZeroInAStructThatHasIt) {
  runup_options given = RUNUP_OPTIONS_INIT;
  given.reserved = 1;
  read({}, &given);
  EXPECT_THAT(words(RU_BAD_SETTING), HasSubstr("reserved"));
  given.size = offsetof(runup_options, check_pool);
  read({}, &given);
  EXPECT_EQ(words(RU_BAD_SETTING), "");
}

TEST_F(Settings, EnvironmentBeatsStructExceptForARequiredThreadLevel) {
  runup_options given = RUNUP_OPTIONS_INIT;
  given.sharing = RUNUP_SHARING_REFUSE;
  given.report = RUNUP_REPORT_RANKS;
  given.required_thread_level = RUNUP_THREAD_SERIALIZED;
  read({"RUNUP_SHARING=warn", "RUNUP_THREAD_LEVEL=single"}, &given);
  EXPECT_EQ(options.sharing, RUNUP_SHARING_WARN);
  EXPECT_EQ(options.report, RUNUP_REPORT_RANKS);
  EXPECT_EQ(options.thread_level, RUNUP_THREAD_SERIALIZED);
}

TEST_F(Settings, ReadsOnlyTheFieldsThatTheCallerHas) {
  runup_options older = RUNUP_OPTIONS_INIT;
  older.size = offsetof(runup_options, order);
  older.sharing = RUNUP_SHARING_ALLOW;
  older.order = RUNUP_ORDER_MPI_FIRST;
  read({}, &older);
  EXPECT_EQ(options.sharing, RUNUP_SHARING_ALLOW);
  EXPECT_EQ(options.order, RUNUP_ORDER_DEFAULT);

  struct {
    runup_options known;
    long unknown;
  } newer{};
  newer.known.size = sizeof newer;
  read({}, &newer.known);
  EXPECT_FALSE(ru_raised_error(findings.get()));
  newer.unknown = 1;
  read({}, &newer.known);
  EXPECT_THAT(words(RU_BAD_SETTING), HasSubstr(runup_query()->version));
}

TEST_F(Settings, RefusesBadFields) {
  runup_options given = RUNUP_OPTIONS_INIT;
  given.device_map = "first";
  read({}, &given);
  EXPECT_THAT(words(RU_BAD_SETTING), HasSubstr("RUNUP_DEVICE_MAP"));
  const runup_allocator empty = RUNUP_ALLOCATOR_INIT;
  given.device_map = nullptr;
  given.allocator = &empty;
  read({}, &given);
  EXPECT_THAT(words(RU_BAD_SETTING), HasSubstr("allocator"));
}

TEST_F(Settings, SuggestsTheNearestName) {
  read({"RUNUP_DEVICE_MPA=0", "runup_order=x", "RUNUP_TIMOUT=3", "RUNUP_ROOT=/opt", "RUNUPPER=1"});
  const std::string said = words(RU_UNKNOWN_SETTING);
  EXPECT_THAT(said, HasSubstr("RUNUP_DEVICE_MPA"));
  EXPECT_THAT(said, ContainsRegex("runup_order[^_]+RUNUP_ORDER"));
  EXPECT_THAT(said, ContainsRegex("RUNUP_TIMOUT[^_]+RUNUP_TIMEOUT"));
  EXPECT_THAT(said, Not(HasSubstr("RUNUP_ROOT")));
  EXPECT_THAT(said, Not(HasSubstr("RUNUPPER")));
  EXPECT_FALSE(ru_raised_error(findings.get()));
}

TEST_F(Settings, LeavesAloneWhatModulesAndBuildScriptsSet) {
  read({"RUNUP_LIB=runup", "RUNUP_INC=x", "RUNUP_INCLUDE_DIR=x", "RUNUP_LIBRARY_PATH=x",
        "RUNUP_WITH_MPI=ON", "RUNUP_VERSION=1.0", "RUNUP_DOCS=/opt/doc", "RUNUP_LINK=-lrunup"});
  EXPECT_FALSE(ru_finding_exists(&findings->raised[RU_UNKNOWN_SETTING]));
  read({"RUNUP_DIRECT=1", "RUNUP_DEVICE=-1"});
  EXPECT_THAT(words(RU_UNKNOWN_SETTING), HasSubstr("RUNUP_DIRECT"));
  EXPECT_THAT(words(RU_UNKNOWN_SETTING), ContainsRegex("RUNUP_DEVICE[^_S]"));
}

TEST_F(Settings, KokkosIdsCountAsAMap) {
  using Map = std::vector<int>;
  const std::string id = "KOKKOS_DEVICE_ID=1";
  const std::string visible = "KOKKOS_VISIBLE_DEVICES=5,4";
  EXPECT_EQ(requested_map({}), (Map{7, 6}));
  EXPECT_EQ(requested_map({id}), Map{1});
  EXPECT_EQ(requested_map({id, "RUNUP_DEVICE_MAP=2,3"}), (Map{2, 3}));
  EXPECT_EQ(requested_map({id, "RUNUP_DEVICE_MAP=2,3"}, "--kokkos-device-id=0"), Map{0});
  EXPECT_EQ(requested_map({id, visible}), Map{4});
  EXPECT_EQ(requested_map({id, visible}, "", 30401), Map{1});
  requested_map({"KOKKOS_DEVICE_ID=2", visible});
  EXPECT_THAT(words(RU_BAD_SETTING), ContainsRegex("KOKKOS_DEVICE_ID.*\"2\""));
}

TEST(Manual, FollowsTheSettingsTable) {
  const std::string page = read_source("docs/settings.md");
  for (int i = 0; runup_setting_at(i) != nullptr; i++) {
    const runup_setting &setting = *runup_setting_at(i);
    const std::string row = std::string("| `") + setting.name + "` | " + setting.values + " | " +
                            setting.default_value + " | " + setting.help + " |";
    EXPECT_NE(page.find(row), std::string::npos) << "docs/settings.md lacks\n" << row;
  }
}

} // namespace settings_test
