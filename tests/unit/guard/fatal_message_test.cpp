extern "C" {
#include "base/system.h"
}

#include <gtest/gtest.h>

#include <poll.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

namespace fatal_message_test {

// A process that has written its fatal message into a pipe that nobody has read yet.
class FatalMessage : public testing::Test {
protected:
  void SetUp() override {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    writer = fork();
    if (writer == 0) {
      dup2(ends[1], STDERR_FILENO);
      ru_write_fatal_message("last words\n");
      _exit(0);
    }
    close(ends[1]);
    output = ends[0];
    pollfd readable = {output, POLLIN, 0};
    ASSERT_EQ(poll(&readable, 1, -1), 1);
  }

  void TearDown() override {
    close(output);
  }

  std::string read_output() const {
    char text[32] = "";
    return read(output, text, sizeof text - 1) > 0 ? text : "";
  }

  pid_t writer = 0;
  int output = -1;
};

TEST_F(FatalMessage, IsReadBeforeItsProcessGoesOn) {
  usleep(50000);
  EXPECT_EQ(waitpid(writer, nullptr, WNOHANG), 0);
  EXPECT_EQ(read_output(), "last words\n");
  EXPECT_EQ(waitpid(writer, nullptr, 0), writer);
}

TEST_F(FatalMessage, DoesNotWaitForEverOnAStalledReader) {
  EXPECT_EQ(waitpid(writer, nullptr, 0), writer);
  EXPECT_EQ(read_output(), "last words\n");
}

} // namespace fatal_message_test
