#pragma once

#include <string>
#include <string_view>

namespace binpoint {

/// A text file's bytes as UTF-8. A byte-order mark may say that they are UTF-16.
std::string decodedText(std::string_view bytes);

/// Refuses text that holds the marks of a merge conflict, naming the line.
void refuseMergeConflict(std::string_view text);

/// Quoted where a shell would otherwise read more into it.
std::string shellWord(const std::string& word);

} // namespace binpoint
