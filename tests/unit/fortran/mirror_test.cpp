// The Fortran module repeats the structs of runup.h. This reads both, and compares their fields.
#include "support.hpp"

#include <map>
#include <regex>
#include <string>
#include <vector>

namespace mirror_test {

using Fields = std::vector<std::string>; // each is a Fortran type and a name
using Structs = std::map<std::string, Fields>;

std::vector<std::smatch> find_all(const std::string &text, const char *pattern) {
  const std::regex expression(pattern);
  return {std::sregex_iterator(text.begin(), text.end(), expression), std::sregex_iterator()};
}

std::string fortran_type(const std::string &c_type, bool is_pointer) {
  if (is_pointer)
    return "type(c_ptr)";
  if (c_type == "runup_log_fn")
    return "type(c_funptr)";
  if (c_type == "size_t")
    return "integer(c_size_t)";
  if (c_type == "double")
    return "real(c_double)";
  const bool is_int = c_type == "int" || c_type == "unsigned" || c_type.rfind("runup_", 0) == 0;
  return is_int ? "integer(c_int)" : "no Fortran type is known for " + c_type;
}

Structs structs_in_c() {
  const std::string header =
      std::regex_replace(read_source("include/runup/runup.h"),
                         std::regex(R"(/\*[^*]*\*+([^/*][^*]*\*+)*/|\bconst\b)"), "");
  Structs structs;
  for (const auto &definition : find_all(header, R"(typedef struct runup_(\w+) \{([^}]*)\})")) {
    const std::string body = definition[2];
    for (const auto &declaration : find_all(body, R"((\w+)([^;]*);)")) {
      const std::string names = declaration[2];
      for (const auto &name : find_all(names, R"((\*[\s*]*)?(\w+))"))
        structs[definition[1]].push_back(fortran_type(declaration[1], name[1].matched) + " " +
                                         name[2].str());
    }
  }
  return structs;
}

Structs structs_in_fortran() {
  const std::string module = read_source("src/fortran/runup_c.F90.in");
  Structs structs;
  for (const auto &definition :
       find_all(module, R"(type, bind\(c\) :: c_(\w+)([\s\S]*?)end type)")) {
    const std::string body = definition[2];
    for (const auto &declaration : find_all(body, R"((\S+) :: (.*))")) {
      const std::string names = declaration[2];
      for (const auto &name : find_all(names, R"((\w+)( = \w+)?)"))
        structs[definition[1]].push_back(declaration[1].str() + " " + name[1].str());
    }
  }
  return structs;
}

TEST(FortranModule, MirrorsWholeStructs) {
  Structs in_c = structs_in_c();
  const Structs in_fortran = structs_in_fortran();
  ASSERT_EQ(in_fortran.count("options"), 1U);
  for (const auto &[name, fields] : in_fortran)
    EXPECT_EQ(fields, in_c[name]) << "runup_" << name;
}

} // namespace mirror_test
