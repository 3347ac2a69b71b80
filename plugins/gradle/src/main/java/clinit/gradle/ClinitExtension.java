package clinit.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code clinit} block of a build script. */
public interface ClinitExtension {
    /** By default it is the Gradle property {@code clinit.executable}, else the one on the PATH. */
    RegularFileProperty getExecutable();

    /** The least severe finding that fails the build: error, warning or never. */
    Property<String> getFailOn();

    /** The file of accepted findings. It counts if it exists. */
    RegularFileProperty getBaseline();

    /** The classes that are called from outside, beside the application's main class. */
    ListProperty<String> getEntryPoints();

    /** Rules for findings to leave out. */
    ListProperty<String> getIgnores();

    /** More arguments for {@code clinit check}. */
    ListProperty<String> getArguments();

    /** Whether to write a report in SARIF too. */
    Property<Boolean> getSarif();
}
