#include "framework/report/logs.h"

#include <algorithm>
#include <boost/interprocess/sync/file_lock.hpp>
#include <fstream>
#include <mutex>
#include <set>

#include "framework/compile/files.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"
#include "framework/report/page.h"
#include "framework/report/record.h"

namespace kc::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEnding = ".log.json";
constexpr std::string_view kStatusFile = "exit-status";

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

/// Stands for the tests that left no log, as when an executable is missing.
Json failure_of_run(const fs::path& status_file, std::string_view status) {
  const std::string name =
      fmt::format("The run in {}: {}", status_file.parent_path().string(),
                  status.empty() ? "it has not ended" : fmt::format("exit status {}", status));
  Json record = new_record(name, name, "", 0, 0);
  record["status"] = "failed";
  return record;
}

void add_records(const fs::path& folder, std::set<fs::path>& seen, std::vector<Json>& records) {
  const std::size_t before = seen.size();
  std::error_code error;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const bool is_status = path.filename() == kStatusFile;
    if (!is_status && !path.string().ends_with(kEnding)) continue;
    if (!seen.insert(fs::weakly_canonical(path, error)).second)
      fail("the logs in {} are named twice", path.parent_path().string());
    const std::string contents = read_file(path).value_or("");
    if (is_status) {
      if (text::trim(contents) != "0")
        records.push_back(failure_of_run(path, text::trim(contents)));
      continue;
    }
    Json record = Json::parse(contents, nullptr, false);
    if (!record.is_object() || record["version"] != 1 || !record["name"].is_string()) {
      fail("{} is not a log of version 1; delete it", path.string());
    }
    records.push_back(std::move(record));
  }
  if (seen.size() == before)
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
  std::set<fs::path> seen;
  for (const std::string& folder : folders) add_records(folder, seen, records);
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
