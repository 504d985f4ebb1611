#include "io/remote/curl.hpp"

#include "core/fail.hpp"
#include "io/shared_library.hpp"

namespace tamis::io::remote {

namespace {

/// 7.86 is the first that signs requests as S3 wants them.
constexpr unsigned oldest_curl = 0x075600;

Curl load_curl() {
  const SharedLibrary library("libcurl.so.4", "reading a URL takes libcurl");
  const decltype(&::curl_version_info) version_info = library["curl_version_info"];
  const decltype(&::curl_global_init) global_init = library["curl_global_init"];
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || version_info(CURLVERSION_NOW)->version_num < oldest_curl) {
    fail<FileError>("reading a URL takes libcurl 7.86 or later; install that");
  }
  return {library["curl_easy_init"],      library["curl_easy_cleanup"],     library["curl_easy_setopt"],
          library["curl_easy_getinfo"],   library["curl_easy_strerror"],    library["curl_slist_append"],
          library["curl_slist_free_all"], library["curl_multi_init"],       library["curl_multi_cleanup"],
          library["curl_multi_setopt"],   library["curl_multi_add_handle"], library["curl_multi_remove_handle"],
          library["curl_multi_perform"],  library["curl_multi_info_read"],  library["curl_multi_poll"],
          library["curl_multi_wakeup"]};
}

}  // namespace

const Curl& curl() {
  static const Curl functions = load_curl();
  return functions;
}

}  // namespace tamis::io::remote
