package standin;

import com.android.build.api.artifact.Artifacts;
import com.android.build.api.artifact.SingleArtifact;
import com.android.build.api.variant.AndroidComponentsExtension;
import com.android.build.api.variant.Variant;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.Directory;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.TaskAction;

/** Offers the part of Android's variant API that clinit uses. Its outputs are the files in {@code outputs/VARIANT}. */
public abstract class AndroidPlugin implements Plugin<Project> {
    public static final class Application extends AndroidPlugin {}

    public static final class Library extends AndroidPlugin {}

    @Override
    public void apply(Project project) {
        List<Variant> variants = List.of(BuiltVariant.of(project, "debug"), BuiltVariant.of(project, "release"));
        AndroidComponentsExtension components = (selector, action) -> variants.forEach(action::execute);
        project.getExtensions().add("androidComponents", components);
    }

    /** Claims to make the files, so that whatever uses them has to depend on it. */
    public abstract static class Packager extends DefaultTask {
        @OutputDirectory
        public abstract DirectoryProperty getFolder();

        @TaskAction
        public void run() {}
    }

    private record BuiltVariant(Project project, String name, Provider<Directory> outputs) implements Variant, Artifacts {
        static BuiltVariant of(Project project, String name) {
            Directory folder = project.getLayout().getProjectDirectory().dir("outputs/" + name);
            var packager = project.getTasks().register(name + "Package", Packager.class, task -> task.getFolder().set(folder));
            return new BuiltVariant(project, name, packager.flatMap(Packager::getFolder));
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getBuildType() {
            return name;
        }

        @Override
        public Artifacts getArtifacts() {
            return this;
        }

        @Override
        public Configuration getRuntimeConfiguration() {
            return project.getConfigurations().maybeCreate(name + "RuntimeClasspath");
        }

        @Override
        public Configuration getCompileConfiguration() {
            return project.getConfigurations().maybeCreate(name + "CompileClasspath");
        }

        @Override
        public Provider<?> get(SingleArtifact type) {
            if (type instanceof SingleArtifact.APK) return outputs;
            if (type instanceof SingleArtifact.AAR) return outputs.map(folder -> folder.file("lib.aar"));
            // Only a variant that is shrunk has a mapping.
            return name.equals("release") ? outputs.map(folder -> folder.file("mapping.txt")) : project.getObjects().fileProperty();
        }
    }
}
