#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

using Variables = std::vector<std::string>;

// An ru_env over strings that outlive it.
inline std::vector<const char *> env_of(const Variables &variables) {
  std::vector<const char *> env(variables.size() + 1, nullptr);
  for (size_t i = 0; i < variables.size(); i++)
    env[i] = variables[i].c_str();
  return env;
}

// The same for literal strings, as an argument.
class Env {
public:
  Env(std::initializer_list<const char *> variables) : list(variables) {
    list.push_back(nullptr);
  }
  operator const char * const *() const {
    return list.data();
  }

private:
  std::vector<const char *> list;
};

inline std::string manual_page(const std::string &name) {
  std::stringstream text;
  text << std::ifstream(SOURCE_DIR "/docs/" + name).rdbuf();
  return text.str();
}
