extern "C" {
#include "placement/meeting/meeting.h"
#include "placement/meeting/meeting_socket.h"
}

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace meeting_test {

// A test that needed the long wait would run into its time limit.
constexpr double kForever = 3600;
constexpr double kBrief = 0.2;
constexpr uid_t kNobody = 65534;

using Result = std::pair<ru_meeting_outcome, int>;
constexpr int kUnanswered = -1;

// Each rank's answer depends on every request and on its own rank.
bool sum_plus_rank(void * /*context*/, const void *requests, int count, void *answers) {
  int sum = 0;
  for (int rank = 0; rank < count; rank++)
    sum += static_cast<const int *>(requests)[rank];
  for (int rank = 0; rank < count; rank++)
    static_cast<int *>(answers)[rank] = sum + rank;
  return true;
}

bool refuse(void * /*context*/, const void * /*requests*/, int /*count*/, void * /*answers*/) {
  return false;
}

// A request of 0 comes from a rank that has nothing to wait for.
double wait_unless_all_zero(void * /*context*/, const void *requests, const bool *present,
                            int count) {
  for (int rank = 0; rank < count; rank++)
    if (present[rank] && static_cast<const int *>(requests)[rank] != 0)
      return kForever;
  return 0;
}

constexpr uint64_t kGaveUp = 999;

bool value_as_request(uint64_t value, void *request) {
  *static_cast<int *>(request) = static_cast<int>(value);
  return value != kGaveUp;
}

long open_files() {
  const std::filesystem::directory_iterator files("/proc/self/fd");
  return std::distance(begin(files), end(files));
}

class Meeting : public testing::Test {
protected:
  uint64_t key = (uint64_t{std::random_device{}()} << 32) + getpid();
  decltype(ru_meeting::decide) decide = sum_plus_rank;

  ru_meeting terms(int rank, int size, double seconds = kForever, int job = 0) const {
    return {key + job,        rank,        size,   seconds,
            sizeof(int),      sizeof(int), decide, wait_unless_all_zero,
            value_as_request, nullptr};
  }

  Result attend(int rank, int size, double seconds = kForever, int request = 100, int job = 0) {
    const ru_meeting meeting = terms(rank, size, seconds, job);
    int answer = kUnanswered;
    bool led = false;
    const ru_meeting_outcome outcome = ru_meet(&meeting, &request, &answer, &led);
    return {outcome, answer};
  }

  int leave(int rank, int size, uint64_t value) const {
    const ru_meeting meeting = terms(rank, size);
    return ru_leave_notice(&meeting, value);
  }

  std::future<Result> arrive(int rank, int size, double seconds = kForever, int request = 100,
                             int job = 0) {
    return std::async(std::launch::async, [this, rank, size, seconds, request, job] {
      return attend(rank, size, seconds, request, job);
    });
  }

  void expect_a_healthy_meeting(int size) {
    std::vector<std::future<Result>> ranks(size);
    for (int rank = 0; rank < size; rank++)
      ranks[rank] = arrive(rank, size);
    for (int rank = 0; rank < size; rank++)
      EXPECT_EQ(ranks[rank].get(), Result(RU_MEETING_HELD, (100 * size) + rank));
  }

  // The listener and each connection to it have a line of their own.
  int sockets_at_the_address() const {
    sockaddr_un address{};
    ru_meeting_address(key, 0, &address);
    std::ifstream table("/proc/net/unix");
    int count = 0;
    for (std::string line; std::getline(table, line);)
      count += line.find(&address.sun_path[1]) != std::string::npos ? 1 : 0;
    return count;
  }

  void await_sockets(int count) const {
    while (sockets_at_the_address() != count)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  // Makes no allocation, so a forked child may call it.
  static int connect_to_leader(const sockaddr_un &address, socklen_t size) {
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    while (connect(connection, reinterpret_cast<const sockaddr *>(&address), size) != 0)
      poll(nullptr, 0, 1);
    return connection;
  }

  int connect_to_leader() const {
    sockaddr_un address{};
    const socklen_t size = ru_meeting_address(key, 0, &address);
    return connect_to_leader(address, size);
  }
};

// Runs `work` in a child process, which then stays until this object goes.
class Process {
public:
  explicit Process(const std::function<void()> &work) : pid(fork()) {
    if (pid == 0) {
      alarm(120);
      work();
      pause();
      _exit(0);
    }
  }
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process() {
    if (pid > 0 && kill(pid, SIGKILL) == 0)
      waitpid(pid, nullptr, 0);
  }

private:
  pid_t pid;
};

TEST_F(Meeting, EndsWhenTheLastRankComesAndLeavesNothing) {
  const long files_before = open_files();
  for (const int size : {1, 2, 5, 64})
    expect_a_healthy_meeting(size);
  EXPECT_EQ(sockets_at_the_address(), 0);
  EXPECT_EQ(open_files(), files_before);
}

TEST_F(Meeting, TwoJobsOnOneNodeDoNotMix) {
  auto first = arrive(0, 2, kForever, 1, 0);
  auto other_second = arrive(1, 2, kForever, 20, 1);
  auto other_first = arrive(0, 2, kForever, 10, 1);
  EXPECT_EQ(other_first.get(), Result(RU_MEETING_HELD, 30));
  EXPECT_EQ(other_second.get(), Result(RU_MEETING_HELD, 31));
  EXPECT_EQ(attend(1, 2, kForever, 2, 0), Result(RU_MEETING_HELD, 4));
  EXPECT_EQ(first.get(), Result(RU_MEETING_HELD, 3));
}

TEST_F(Meeting, OneJobMayMeetAgainAtOnce) {
  constexpr int size = 4;
  std::array<std::future<void>, size> ranks;
  for (int rank = 0; rank < size; rank++)
    ranks[rank] = std::async(std::launch::async, [this, rank] {
      for (int round = 1; round <= 100; round++)
        EXPECT_EQ(attend(rank, size, kForever, round),
                  Result(RU_MEETING_HELD, (size * round) + rank));
    });
}

TEST_F(Meeting, ARankThatNeverComesReleasesTheOthers) {
  auto first = arrive(0, 3, kBrief);
  EXPECT_EQ(attend(2, 3, kBrief), Result(RU_MEETING_INCOMPLETE, kUnanswered));
  EXPECT_EQ(first.get(), Result(RU_MEETING_INCOMPLETE, kUnanswered));
  EXPECT_EQ(sockets_at_the_address(), 0);
}

TEST_F(Meeting, AnotherRankLeadsWhenTheLeaderGoesAway) {
  std::future<Result> follower;
  {
    const Process leader([this] { attend(0, 3); });
    await_sockets(1);
    follower = arrive(1, 3);
    await_sockets(2);
  }
  auto replacement = arrive(0, 3);
  EXPECT_EQ(attend(2, 3), Result(RU_MEETING_HELD, 302));
  EXPECT_EQ(follower.get(), Result(RU_MEETING_HELD, 301));
  EXPECT_EQ(replacement.get(), Result(RU_MEETING_HELD, 300));
  EXPECT_EQ(sockets_at_the_address(), 0);
}

TEST_F(Meeting, ARankWithNothingToWaitForLeavesAtOnce) {
  EXPECT_EQ(attend(0, 2, kForever, 0), Result(RU_MEETING_INCOMPLETE, kUnanswered));
}

TEST_F(Meeting, ANoticeStandsInForARankWheneverItIsLeft) {
  const int early = leave(0, 3, 7);
  auto waiting = arrive(1, 3);
  await_sockets(1);
  const int late = leave(2, 3, 20);
  EXPECT_EQ(waiting.get(), Result(RU_MEETING_HELD, 128));
  close(early);
  close(late);
}

TEST_F(Meeting, RanksThatLeaveAtOnceNeverCostAnotherItsPlan) {
  constexpr int size = 6;
  for (int round = 0; round < 30; round++, key++) {
    std::array<std::future<int>, size - 1> notices;
    for (int rank = 1; rank < size; rank++)
      notices[rank - 1] = std::async(std::launch::async, [this, rank] {
        return attend(rank, size, kForever, 0).first == RU_MEETING_HELD ? -1 : leave(rank, size, 0);
      });
    EXPECT_EQ(attend(0, size), Result(RU_MEETING_HELD, 100));
    for (auto &notice : notices)
      close(notice.get());
  }
}

TEST_F(Meeting, NobodyWaitsOnceARankHasGivenUp) {
  const int notice = leave(0, 3, kGaveUp);
  EXPECT_EQ(attend(1, 3), Result(RU_MEETING_INCOMPLETE, kUnanswered));
  close(notice);
}

TEST_F(Meeting, ARankThatHasLeftOneMeetingIsNotAwaitedAtTheNext) {
  const int notice = leave(0, 2, 7);
  EXPECT_EQ(attend(1, 2), Result(RU_MEETING_HELD, 108));
  EXPECT_EQ(attend(0, 2), Result(RU_MEETING_INCOMPLETE, kUnanswered));
  close(notice);
}

TEST_F(Meeting, AKilledRankCanBeReplaced) {
  auto leader = arrive(0, 3);
  const int killed = connect_to_leader();
  const int request = 7;
  ASSERT_TRUE(ru_meeting_send(killed, {1, 3, 0}, &request, sizeof request));
  await_sockets(2);
  close(killed);
  await_sockets(1);
  auto second = arrive(1, 3);
  EXPECT_EQ(attend(2, 3), Result(RU_MEETING_HELD, 302));
  EXPECT_EQ(second.get(), Result(RU_MEETING_HELD, 301));
}

TEST_F(Meeting, AStoppedLeaderHoldsNobodyForEver) {
  bool leading = false;
  const int stopped = ru_meeting_open(key, &leading);
  ASSERT_TRUE(leading);
  EXPECT_EQ(attend(1, 2, kBrief), Result(RU_MEETING_INCOMPLETE, kUnanswered));
  close(stopped);
}

TEST_F(Meeting, TwoRanksWithOneNumberAreAConflict) {
  auto first = arrive(0, 2);
  EXPECT_EQ(attend(0, 2), Result(RU_MEETING_CONFLICT, kUnanswered));
  EXPECT_EQ(first.get(), Result(RU_MEETING_CONFLICT, kUnanswered));
}

TEST_F(Meeting, DifferentSizesAreAConflict) {
  auto first = arrive(0, 2);
  await_sockets(1);
  EXPECT_EQ(attend(5, 8), Result(RU_MEETING_CONFLICT, kUnanswered));
  EXPECT_EQ(first.get(), Result(RU_MEETING_CONFLICT, kUnanswered));
}

TEST_F(Meeting, ImpossibleNumbersAreRefusedAtOnce) {
  EXPECT_EQ(attend(-1, 2).first, RU_MEETING_CONFLICT);
  EXPECT_EQ(attend(2, 2).first, RU_MEETING_CONFLICT);
  EXPECT_EQ(attend(0, RU_MEETING_MAX_SIZE + 1).first, RU_MEETING_CONFLICT);
}

TEST_F(Meeting, AFailedDecisionReachesEveryRank) {
  decide = refuse;
  auto first = arrive(0, 2);
  EXPECT_EQ(attend(1, 2), Result(RU_MEETING_UNAVAILABLE, kUnanswered));
  EXPECT_EQ(first.get(), Result(RU_MEETING_UNAVAILABLE, kUnanswered));
}

TEST_F(Meeting, SilentAndGarbledConnectionsAreIgnored) {
  auto leader = arrive(0, 2);
  std::array<int, 40> strays{};
  for (int &stray : strays)
    stray = connect_to_leader();
  const std::array<char, 99> too_long{};
  ru_meeting_send(strays[38], {1, 2, 0}, too_long.data(), too_long.size());
  ru_meeting_send(strays[39], {1, 2, 0}, too_long.data(), 1);
  EXPECT_EQ(attend(1, 2), Result(RU_MEETING_HELD, 201));
  EXPECT_EQ(leader.get(), Result(RU_MEETING_HELD, 200));
  for (const int stray : strays)
    close(stray);
}

class MeetingBesideAnotherUser : public Meeting {
protected:
  sockaddr_un address{};
  socklen_t size = ru_meeting_address(key, 0, &address);

  void SetUp() override {
    const pid_t child = fork();
    if (child == 0)
      _exit(geteuid() != kNobody && setuid(kNobody) == 0 ? 0 : 1);
    int status = 1;
    waitpid(child, &status, 0);
    if (status != 0)
      GTEST_SKIP() << "only root can start a process of another user";
  }

  void hold_the_address(bool listening) const {
    const int connection = setuid(kNobody) == 0 ? socket(AF_UNIX, SOCK_SEQPACKET, 0) : -1;
    if (bind(connection, reinterpret_cast<const sockaddr *>(&address), size) == 0 && listening)
      listen(connection, 8);
  }
};

TEST_F(MeetingBesideAnotherUser, WhoListensAtTheAddress) {
  const Process stranger([this] { hold_the_address(true); });
  await_sockets(1);
  expect_a_healthy_meeting(3);
}

TEST_F(MeetingBesideAnotherUser, WhoOnlyHoldsTheAddress) {
  const Process stranger([this] { hold_the_address(false); });
  await_sockets(1);
  expect_a_healthy_meeting(3);
}

TEST_F(MeetingBesideAnotherUser, WhoForgesANotice) {
  const int genuine = leave(1, 2, 7);
  ASSERT_EQ(getsockname(genuine, reinterpret_cast<sockaddr *>(&address), &(size = sizeof address)),
            0);
  close(genuine);
  const Process stranger([this] { hold_the_address(true); });
  close(connect_to_leader(address, size));
  EXPECT_EQ(attend(0, 2, kBrief), Result(RU_MEETING_INCOMPLETE, kUnanswered));
}

TEST_F(MeetingBesideAnotherUser, WhoSendsARequest) {
  std::array<int, 2> done{};
  ASSERT_EQ(pipe(done.data()), 0);
  const Process stranger([&] {
    const int request = 7;
    if (setuid(kNobody) == 0)
      ru_meeting_send(connect_to_leader(address, size), {1, 2, 0}, &request, sizeof request);
    close(done[1]);
  });
  close(done[1]);
  auto leader = arrive(0, 2);
  char end = 0;
  EXPECT_EQ(read(done[0], &end, 1), 0);
  close(done[0]);
  EXPECT_EQ(attend(1, 2), Result(RU_MEETING_HELD, 201));
  EXPECT_EQ(leader.get(), Result(RU_MEETING_HELD, 200));
}

} // namespace meeting_test
