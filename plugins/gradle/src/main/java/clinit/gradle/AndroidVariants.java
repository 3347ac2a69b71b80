package clinit.gradle;

import java.lang.reflect.Method;
import org.gradle.api.Action;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.artifacts.ArtifactCollection;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.type.ArtifactTypeDefinition;
import org.gradle.api.file.Directory;
import org.gradle.api.file.RegularFile;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskProvider;

/**
 * One task for each variant of an Android app or library.
 *
 * <p>It calls the variant API of the Android Gradle Plugin by reflection, since a build may load that plugin in a class
 * loader which this one cannot see.
 */
final class AndroidVariants {
    private static final String API = "com.android.build.api.";

    private final Project project;
    private final Object components;

    AndroidVariants(Project project) {
        this.project = project;
        this.components = project.getExtensions().getByName("androidComponents");
    }

    /** The task {@code all} stands for every variant but those of the build type {@code debug}. */
    void registerTasks(TaskProvider<?> all, boolean isApp) {
        Action<Object> register = variant -> {
            String name = (String) call(variant, "variant.Variant", "getName");
            String taskName = all.getName() + Character.toUpperCase(name.charAt(0)) + name.substring(1);
            TaskProvider<CheckTask> task = project.getTasks().register(taskName, CheckTask.class, check -> {
                if (isApp) configureForApp(check, variant);
                else configureForLibrary(check, variant);
            });
            if (!"debug".equals(call(variant, "variant.Variant", "getBuildType"))) {
                all.configure(lifecycle -> lifecycle.dependsOn(task));
            }
        };
        Object selector = call(components, "variant.AndroidComponentsExtension", "selector");
        Object everyVariant = call(selector, "variant.VariantSelector", "all");
        call(components, "variant.AndroidComponentsExtension", "onVariants", everyVariant, register);
    }

    /** An app is checked as it ships, with its libraries in it. */
    private void configureForApp(CheckTask task, Object variant) {
        Provider<Directory> folder = artifact(variant, "APK").map(Directory.class::cast);
        task.getCode().from(folder.map(apks -> apks.getAsFileTree().matching(files -> files.include("*.apk"))));
        task.getCheckApart().set(true);
        task.getMapping().set(artifact(variant, "OBFUSCATION_MAPPING_FILE").map(RegularFile.class::cast));
    }

    private void configureForLibrary(CheckTask task, Object variant) {
        task.getCode().from(artifact(variant, "AAR"));
        for (String getter : new String[] {"getRuntimeConfiguration", "getCompileConfiguration"}) {
            Configuration configuration = (Configuration) call(variant, "variant.Variant", getter);
            ArtifactCollection classes = configuration
                    .getIncoming()
                    .artifactView(view -> view.getAttributes()
                            .attribute(ArtifactTypeDefinition.ARTIFACT_TYPE_ATTRIBUTE, "android-classes-jar"))
                    .getArtifacts();
            task.addDependencies(configuration, classes);
        }
    }

    private Provider<?> artifact(Object variant, String kind) {
        Object artifacts = call(variant, "variant.Variant", "getArtifacts");
        try {
            Object type = load("artifact.SingleArtifact$" + kind).getField("INSTANCE").get(null);
            return (Provider<?>) call(artifacts, "artifact.Artifacts", "get", type);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    /** Calls the method of one of the API's interfaces that takes these arguments. */
    private Object call(Object receiver, String type, String name, Object... arguments) {
        try {
            for (Method method : load(type).getMethods()) {
                if (method.getName().equals(name) && takes(method, arguments)) return method.invoke(receiver, arguments);
            }
            throw new NoSuchMethodException(API + type + "." + name);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static boolean takes(Method method, Object[] arguments) {
        Class<?>[] parameters = method.getParameterTypes();
        boolean fits = parameters.length == arguments.length;
        for (int i = 0; fits && i < parameters.length; i++) fits = parameters[i].isInstance(arguments[i]);
        return fits;
    }

    private Class<?> load(String type) throws ClassNotFoundException {
        return Class.forName(API + type, true, components.getClass().getClassLoader());
    }

    private static GradleException unsupported(ReflectiveOperationException cause) {
        return new GradleException("clinit needs the variant API of the Android Gradle Plugin 8", cause);
    }
}
