#include "support.hpp"

extern "C" {
#include "placement/devices/devices.h"
}

#include <filesystem>
#include <string>
#include <sys/stat.h>
#include <unistd.h>

namespace device_files_test {

using testing::ContainsRegex;
using testing::HasSubstr;

class DeviceFiles : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    ASSERT_EQ(chmod(folder.c_str(), 0755), 0);
  }
  void TearDown() override {
    std::filesystem::remove_all(folder);
  }

  std::string make(const char *name) const {
    std::string path = folder + "/" + name;
    std::ofstream(path).put('x');
    return path;
  }

  // What is said of a vendor that needs `control` and one of gpu8 to gpu11; "" for nothing.
  std::string explanation() const {
    const std::string control = folder + "/control";
    const std::string gpu = folder + "/gpu";
    const std::string other = folder + "/other";
    ru_vendor vendor = ru_amd;
    vendor.device_files[0].path = control.c_str();
    vendor.device_files[1] = {gpu.c_str(), 8, 4, false};
    vendor.other_driver_files[0] = other.c_str();
    ru_text seen{};
    char remedy[RU_SENTENCES_SIZE] = "";
    if (!ru_explain_device_files(&vendor, true, &seen, remedy, sizeof remedy))
      return "";
    return std::string(seen.text) + remedy;
  }

private:
  std::string folder = "/tmp/runup.XXXXXX";
};

TEST_F(DeviceFiles, OneOfANumberedSetIsEnough) {
  EXPECT_THAT(explanation(), ContainsRegex("/control.*missing"));
  make("control");
  make("gpu12");
  EXPECT_THAT(explanation(), ContainsRegex("/gpu[*].*missing"));
  make("gpu11");
  EXPECT_EQ(explanation(), "");
}

TEST_F(DeviceFiles, AreNotMissedUnderAnotherKindOfDriver) {
  make("other");
  EXPECT_EQ(explanation(), "");
}

TEST_F(DeviceFiles, AForbiddenOneNamesItsGroup) {
  const std::string path = make("control");
  ASSERT_EQ(chmod(path.c_str(), 0060), 0);
  // Root may open any file, so it becomes another user for a moment.
  const bool is_root = geteuid() == 0;
  const gid_t group = is_root ? 4321 : getegid();
  if (group == 0 || chown(path.c_str(), geteuid(), group) != 0 || (is_root && seteuid(4321) != 0))
    GTEST_SKIP() << "no file can be kept from this user";
  const std::string text = explanation();
  ASSERT_EQ(seteuid(getuid()), 0);
  EXPECT_THAT(text, HasSubstr(path));
  EXPECT_THAT(text, HasSubstr("--group-add " + std::to_string(group)));
}

} // namespace device_files_test
