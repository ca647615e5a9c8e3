#pragma once

#include <string>
#include <vector>

namespace binpoint::html {

/// Text as markup that shows just that text.
std::string escaped(const std::string& text);

/// The first row is the heading. Columns from `firstNumber` on are aligned right. Cells are plain text.
std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t firstNumber);

/// A list of plain texts.
std::string list(const std::vector<std::string>& items);

/// A whole page, with its styles, around a body of markup.
std::string page(const std::string& title, const std::string& body);

} // namespace binpoint::html
