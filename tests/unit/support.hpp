#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

using Variables = std::vector<std::string>;

// An ru_env over strings that outlive it.
class Env {
public:
  Env(std::initializer_list<const char *> variables) : list(variables) {
    list.push_back(nullptr);
  }
  explicit Env(const Variables &variables) : list(variables.size() + 1, nullptr) {
    for (size_t i = 0; i < variables.size(); i++)
      list[i] = variables[i].c_str();
  }
  operator const char * const *() const {
    return list.data();
  }

private:
  std::vector<const char *> list;
};

inline std::string read_source(const std::string &path) {
  std::stringstream text;
  text << std::ifstream(SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}
