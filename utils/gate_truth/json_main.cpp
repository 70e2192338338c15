// Writes a document and parses it again, with JSON for Modern C++.
#include <nlohmann/json.hpp>

int main(int argc, char **argv) {
  nlohmann::json rows;
  for (int i = 0; i < 300; i++)
    rows.push_back({{"id", i}, {"name", "row " + std::to_string(i)}, {"weight", i / 7.0}});
  for (long rounds = argc > 1 ? std::stol(argv[1]) : 1; rounds--;)
    rows = nlohmann::json::parse(rows.dump());
  return rows.size() != 300;
}
