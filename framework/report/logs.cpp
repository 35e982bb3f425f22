#include "framework/report/logs.h"

#include <algorithm>
#include <boost/interprocess/sync/file_lock.hpp>
#include <fstream>
#include <mutex>

#include "framework/compile/files.h"
#include "framework/core/fail.h"
#include "framework/report/page.h"

namespace kc::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEnding = ".log.json";

/// Readable, and no other name's.
std::string file_name_for(const Json& record) {
  constexpr std::size_t kLongest = 150;
  const std::string name = record.at("name");
  std::string plain = name.substr(0, kLongest);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  const std::size_t hash = std::hash<std::string>()(record.value("program", "") + '/' + name);
  return fmt::format("{}-{:08x}{}", plain, hash & 0xFFFFFFFF, kEnding);
}

void add_records(const fs::path& folder, std::vector<Json>& records) {
  const std::size_t before = records.size();
  std::error_code error;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, error)) {
    if (!entry.path().string().ends_with(kEnding)) continue;
    Json record = Json::parse(read_file(entry.path()).value_or(""), nullptr, false);
    if (!record.is_object() || record["version"] != 1 || !record["name"].is_string()) {
      fail("{} is not a log of version 1; delete it", entry.path().string());
    }
    records.push_back(std::move(record));
  }
  if (records.size() == before)
    fail("{} holds no logs; run the tests with KC_LOGS set to it", folder.string());
}

}  // namespace

void save_record(const fs::path& folder, const Json& record) {
  const std::string text = dumped(record, 1);
  replace_file(folder / file_name_for(record),
               [&](const fs::path& draft) { write_file(draft, text); });
}

std::vector<Json> read_records(const std::vector<std::string>& folders) {
  std::vector<Json> records;
  for (const std::string& folder : folders) add_records(folder, records);
  std::ranges::sort(records, {}, [](const Json& record) -> auto& {
    return record["name"].get_ref<const std::string&>();
  });
  return records;
}

void write_page(const fs::path& file, const std::vector<Json>& records) {
  try {
    const std::string page = page_of(records);
    replace_file(file, [&](const fs::path& draft) { write_file(draft, page); });
  } catch (const Json::exception& error) {
    fail("a log is damaged: {}", error.what());
  }
}

void update_page(const fs::path& file, const fs::path& folder) {
  const fs::path lock_file = folder / "lock";
  if (!std::ofstream(lock_file, std::ios::app)) fail("cannot write in {}", folder.string());
  boost::interprocess::file_lock lock(lock_file.c_str());
  const std::scoped_lock held(lock);
  write_page(file, read_records({folder}));
}

}  // namespace kc::report
