#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "selftests/compile/compile_fixture.h"

namespace kc {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSource = R"(#include "value.h"
kernel void k(global int* y) { store(y); }
kernel void other(global int* y) { *y = 0; }
)";

std::string header(int value) {
  return "void store(global int* y) { *y = " + std::to_string(value) + "; }\n";
}

// Clang runs behind a script that counts its compiles.
class Cache : public CompileTest {
 protected:
  Cache() {
    install_clang("");
    set_variable("KC_CLANG", path("clang"));
    set_variable("KC_CACHE", path("cache"));
    write("tree/include/value.h", header(1111));
    program_.options.include_paths = {path("tree/include")};
  }

  /// `afterwards` is shell code to run once Clang has read the sources.
  void install_clang(const std::string& afterwards) {
    write("clang", "#!/bin/sh\n'" + clang_ + "' \"$@\" || exit\ncd \"${0%/*}\"\n" +
                       "case \"$*\" in *unit.cl*) printf . >> compiles; " + afterwards +
                       ";; esac\n");
    fs::permissions(path("clang"), fs::perms::owner_all);
  }

  std::size_t compiles() const { return read_file(path("compiles")).value_or("").size(); }
  std::string ptx() const { return *compile_to_ptx(program_)->module_text; }

  /// What the process remembers is for one PATH.
  void forget() { set_variable("PATH", environment_variable("PATH") + ':' + path("none")); }

  std::string clang_ = find_toolchain(Language::opencl_c).compiler;
  Program program_ = program_of("tree/kernels/k.cl", kSource);
};

TEST_F(Cache, OneCompileServesEveryKernelAndProcess) {
  const auto first = compile_to_ptx(program_);
  write("tree/kernels/k.cl", kSource);
  EXPECT_EQ(compile_to_ptx(program_), first);

  forget();
  const auto stored = compile_to_ptx(program_);
  EXPECT_NE(stored, first);
  EXPECT_EQ(stored->ptx, first->ptx);
  EXPECT_EQ(described(stored->signature), described(first->signature));
  program_.entry = "other";
  EXPECT_EQ(compile_to_ptx(program_)->symbol, "other");
  EXPECT_EQ(compiles(), 1);
}

TEST_F(Cache, NoticesAnEditThatKeepsSizeAndTime) {
  EXPECT_THAT(ptx(), HasSubstr("1111"));
  const auto time = fs::last_write_time(path("tree/include/value.h"));
  fs::last_write_time(write("tree/include/value.h", header(2222)), time);
  EXPECT_THAT(ptx(), HasSubstr("2222"));
  write("tree/kernels/k.cl", "kernel void k(global int* y) { *y = 3333; }");
  EXPECT_THAT(ptx(), HasSubstr("3333"));
}

TEST_F(Cache, NoticesAHeaderThatHidesAnother) {
  EXPECT_THAT(ptx(), HasSubstr("1111"));
  write("tree/kernels/value.h", header(2222));
  EXPECT_THAT(ptx(), HasSubstr("2222"));
  fs::remove(path("tree/kernels/value.h"));
  EXPECT_THAT(ptx(), HasSubstr("1111"));
}

TEST_F(Cache, NoticesOptionsCompilerLibraryAndEnvironment) {
  ptx();
  program_.options.defines["A"] = "1";
  ptx();
  EXPECT_EQ(compiles(), 2);
  install_clang(": upgraded");
  ptx();
  EXPECT_EQ(compiles(), 3);
  fs::create_symlink(find_toolchain(Language::opencl_c).libclc, path("other.bc"));
  set_variable("KC_LIBCLC", path("other.bc"));
  ptx();
  EXPECT_EQ(compiles(), 4);
  set_variable("CPATH", path("tree"));
  ptx();
  EXPECT_EQ(compiles(), 5);
}

TEST_F(Cache, NoticesWithinAMomentThatAnOldCompilerWasReplaced) {
  fs::last_write_time(path("clang"), fs::file_time_type::clock::now() - std::chrono::days(1));
  ptx();
  ptx();
  install_clang(": upgraded");
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  ptx();
  EXPECT_EQ(compiles(), 2);
}

TEST_F(Cache, HoldsBuiltinsOnlyForAnotherClangThanThatOfTheBuild) {
  const std::string through_script = ptx();
  EXPECT_TRUE(fs::exists(path("cache/builtins")));
  set_variable("KC_CLANG", clang_);
  set_variable("KC_CACHE", path("second"));
  EXPECT_EQ(ptx(), through_script);
  EXPECT_FALSE(fs::exists(path("second/builtins")));
}

TEST_F(Cache, AnEditDuringTheCompileIsNotLost) {
  write("edited.h", header(2222));
  install_clang("if [ -e edited.h ]; then mv edited.h tree/include/value.h; fi");
  EXPECT_THAT(ptx(), HasSubstr("2222"));
  forget();
  EXPECT_THAT(ptx(), HasSubstr("2222"));
  EXPECT_EQ(compiles(), 2);
}

TEST_F(Cache, ATruncatedEntryIsCompiledAgain) {
  const std::string expected = ptx();
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(path("cache"))) {
    if (file.is_regular_file()) fs::resize_file(file, file.file_size() / 2);
  }
  forget();
  EXPECT_EQ(ptx(), expected);
  EXPECT_EQ(compiles(), 2);
}

TEST_F(Cache, WorksWhereNothingCanBeWritten) {
  set_variable("KC_CACHE", write("a file", "") + "/cache");
  EXPECT_THAT(ptx(), HasSubstr("1111"));
  ptx();
  EXPECT_EQ(compiles(), 1);
}

TEST_F(Cache, IsUnderXdgCacheHomeByDefault) {
  set_variable("KC_CACHE", "");
  set_variable("XDG_CACHE_HOME", path("xdg"));
  ptx();
  EXPECT_FALSE(fs::is_empty(path("xdg/kernelcheck")));
}

TEST_F(Cache, ProcessesAndThreadsShareOneCompile) {
  std::vector<pid_t> children;
  for (int i = 0; i < 3; ++i) {
    children.push_back(fork());
    if (children.back() == 0) _exit(ptx().find("1111") == std::string::npos ? 1 : 0);
  }
  std::shared_ptr<const PtxKernel> kernels[2];
  std::thread thread([&] { kernels[0] = compile_to_ptx(program_); });
  kernels[1] = compile_to_ptx(program_);
  thread.join();
  EXPECT_EQ(kernels[0], kernels[1]);
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(compiles(), 1);
}

TEST_F(Cache, PrecompiledEntriesNeedNoCompilerAndSurviveAMove) {
  write("tree/kernels/k.cl",
        "#include <extra.h>\n#include \"../shared/value.h\"\n"
        "kernel void k(global int* y) { store(y + EXTRA); y[9] = 1; }");
  write("tree/include/extra.h", "#define EXTRA 1");
  write("tree/shared/value.h", header(1111));
  ptx();
  fs::rename(path("tree"), path("moved"));
  program_.files[0].path = path("moved/kernels/k.cl");
  program_.options.include_paths = {path("moved/include")};
  set_variable("KC_PRECOMPILED", path("cache"));
  set_variable("KC_CACHE", path("other cache"));
  set_variable("KC_CLANG", path("absent"));
  EXPECT_THAT(places_of(*compile_to_ptx(program_), "st.global"),
              ElementsAre(path("moved/kernels/k.cl:3"), path("moved/shared/value.h:1")));

  Program variant = program_;
  variant.options.fast_math = true;
  EXPECT_THAT(refusal<Unavailable>(variant), HasSubstr("needs Clang"));
  write("moved/shared/value.h", header(2222));
  EXPECT_THAT(refusal<Unavailable>(program_), HasSubstr("needs Clang"));
  set_variable("KC_PRECOMPILED", path("absent"));
  EXPECT_THAT(refusal(program_), HasSubstr("is not a folder"));
}

}  // namespace
}  // namespace kc
