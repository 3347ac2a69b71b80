package standin;

import com.android.build.api.artifact.Artifacts;
import com.android.build.api.artifact.SingleArtifact;
import com.android.build.api.variant.AndroidComponentsExtension;
import com.android.build.api.variant.Variant;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.Directory;
import org.gradle.api.provider.Provider;

/** Offers the part of Android's variant API that clinit uses. Its outputs are the files in {@code outputs/VARIANT}. */
public abstract class AndroidPlugin implements Plugin<Project> {
    public static final class Application extends AndroidPlugin {}

    public static final class Library extends AndroidPlugin {}

    @Override
    public void apply(Project project) {
        AndroidComponentsExtension components = (selector, action) -> {
            action.execute(new BuiltVariant(project, "debug"));
            action.execute(new BuiltVariant(project, "release"));
        };
        project.getExtensions().add("androidComponents", components);
    }

    private record BuiltVariant(Project project, String name) implements Variant, Artifacts {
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
            Directory outputs = project.getLayout().getProjectDirectory().dir("outputs/" + name);
            if (type instanceof SingleArtifact.APK) return project.getObjects().directoryProperty().value(outputs);
            if (type instanceof SingleArtifact.AAR) return project.getObjects().fileProperty().value(outputs.file("lib.aar"));
            return project.getObjects().fileProperty().value(name.equals("release") ? outputs.file("mapping.txt") : null);
        }
    }
}
