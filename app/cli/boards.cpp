#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "codegen/target/board.h"
#include "model/base/units.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace binpoint::cli {

void listBoards(bool asJson)
{
    QJsonArray objects;
    std::vector<std::vector<std::string>> rows{{"name", "board", "target", "estimate of time", "MHz", "flash", "RAM"}};
    for (const Board& board : boardTable()) {
        QJsonObject object = QJsonDocument::fromJson(QByteArray::fromStdString(boardJson(board))).object();
        object["checked"] = board.isChecked;
        objects.append(object);
        rows.push_back({board.name, board.title, targetNames[board.target],
                        !board.timing     ? "none"
                        : board.isChecked ? "checked"
                                          : "unchecked",
                        fmt::to_string(board.megahertz), bytesText(board.flashBytes), bytesText(board.ramBytes)});
    }
    asJson ? print(QJsonObject{{"boards", objects}}) : printTable(rows, 4);
}

} // namespace binpoint::cli
