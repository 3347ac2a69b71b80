// Starting processes, and the end of this one: a SIGTERM runs the shutdown hooks and gives the status 143.

import java.io.*;
import java.nio.file.*;
import java.util.*;

public class Main {
    static String outcome(ProcessBuilder builder, String input) throws Exception {
        Process process = builder.start();
        try (OutputStream out = process.getOutputStream()) {
            out.write(input.getBytes());
        }
        return text(process.getInputStream()) + "|" + text(process.getErrorStream()) + "|" + process.waitFor();
    }

    static String text(InputStream in) {
        Scanner all = new Scanner(in).useDelimiter("\\A");
        return all.hasNext() ? all.next().trim().replace('\n', ' ') : "";
    }

    static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script);
    }

    public static void main(String[] args) throws Exception {
        System.out.println(outcome(shell("cat; echo err >&2; exit 3"), "in"));
        System.out.println(outcome(shell("echo out; echo err >&2").redirectErrorStream(true), ""));

        Path folder = Files.createDirectory(Paths.get("folder"));
        Files.write(folder.resolve("script"), Arrays.asList("echo \"${PWD##*/} $GREETING [$1] $2\"")).toFile().setExecutable(true);
        ProcessBuilder script = new ProcessBuilder("./script", "", "two words").directory(folder.toFile());
        script.environment().put("GREETING", "a=b");
        System.out.println(outcome(script, ""));

        ProcessBuilder lost = shell("echo found on the PATH of the parent").redirectOutput(new File("log"));
        lost.environment().put("PATH", "/absent");
        System.out.println(outcome(lost, "") + " " + Files.readAllLines(Paths.get("log")));
        try {
            new ProcessBuilder("no-such-program").start();
        } catch (IOException e) {
            System.out.println(e.getMessage().contains("No such file or directory"));
        }
        Process sleeper = new ProcessBuilder("sleep", "60").start();
        System.out.println(sleeper.isAlive() + " " + sleeper.destroyForcibly().waitFor());

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        shell("kill -TERM $PPID").start();
        Thread.sleep(60_000);
    }
}
