#pragma once

#include <QRectF>

#include <string>
#include <vector>

namespace binpoint::html {

using Rows = std::vector<std::vector<std::string>>;

// These take plain text.

std::string escaped(const std::string& text);
std::string paragraph(const std::string& text);
std::string code(const std::string& text);
std::string list(const std::vector<std::string>& items);
/// The first row is the heading. Columns from `firstNumber` on are aligned right.
std::string table(const Rows& rows, std::size_t firstNumber, const char* styleClass = "");

// These put plain titles round markup.

std::string section(const std::string& title, const std::string& content);
std::string figure(const std::string& title, const std::string& content, const std::string& caption);
std::string svg(const QRectF& view, const std::string& label, const std::string& content);
/// A whole page, with its styles.
std::string page(const std::string& title, const std::string& body);

} // namespace binpoint::html
