#include "model/project/sources.h"

#include "model/data/pictures.h"

namespace binpoint {

void keepData(OutputGuard& guard, const DataSource& data)
{
    guard.keep(OutputGuard::Role::Labels, data.labels);
    for (const Path& path : data.paths) {
        std::error_code absent;
        for (const Path& file : std::filesystem::is_directory(path, absent) ? picturesIn(path) : std::vector{path})
            guard.keep(OutputGuard::Role::Data, file);
    }
}

void keepSources(OutputGuard& guard, const Project& project, const Model* model)
{
    for (const Path& file : model ? model->files : std::vector{project.modelPath})
        guard.keep(OutputGuard::Role::Model, file);
    guard.keep(OutputGuard::Role::Labels, project.classNamesFile);
    keepData(guard, project.calibrationData);
    keepData(guard, project.testData);
}

} // namespace binpoint
