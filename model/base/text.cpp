#include "model/base/text.h"

#include "model/base/error.h"

#include <QTextStream>

#include <algorithm>

namespace binpoint {

std::string decodedText(std::string_view bytes)
{
    return QTextStream(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))).readAll().toStdString();
}

void refuseMergeConflict(std::string_view text)
{
    for (const std::string_view mark : {"<<<<<<< ", ">>>>>>> "})
        for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1))
            if (at == 0 || text[at - 1] == '\n')
                refuse("line {} marks an unresolved merge conflict; keep one side of it, and remove the marks",
                       1 + std::ranges::count(text.substr(0, at), '\n'));
}

std::string shellWord(const std::string& word)
{
    if (std::ranges::all_of(word, [](unsigned char c) {
            return std::isalnum(c) || std::string_view("_-./:=").find(static_cast<char>(c)) != std::string_view::npos;
        }))
        return word;
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

} // namespace binpoint
