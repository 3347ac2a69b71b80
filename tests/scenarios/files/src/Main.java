// java.io: streams, random access, File's queries, and the messages of their failures.

import java.io.*;
import java.util.Arrays;

public class Main {
    interface Step { Object run() throws Exception; }

    static void show(String what, Step step) {
        try {
            System.out.println(what + ": " + step.run());
        } catch (Exception e) {
            System.out.println(what + ": " + e.getClass().getName() + ": " + e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        File folder = new File("work/inner"), file = new File(folder, "größe.txt");
        show("mkdirs", folder::mkdirs);
        show("create twice", () -> file.createNewFile() + " " + file.createNewFile());
        for (boolean append : new boolean[] {false, true}) {
            try (FileOutputStream out = new FileOutputStream(file, append)) {
                out.write('>');
                out.write("0123456789".getBytes(), 2, 5);
                out.getFD().sync();
            }
        }
        FileInputStream in = new FileInputStream(file);
        show("read", () -> in.read() + " " + in.skip(3) + " " + in.available() + " " + in.read(new byte[99]) + " " + in.read());
        show("out of range", () -> in.read(new byte[4], 2, 3));
        in.close();
        show("closed", in::read);

        try (RandomAccessFile random = new RandomAccessFile(file, "rw")) {
            random.seek(20);
            random.writeInt(7);
            show("grown", () -> random.length() + " " + random.getFilePointer());
            random.setLength(6);
            show("cut", () -> random.length() + " " + random.getFilePointer() + " " + random.read());
        }
        show("list", () -> Arrays.toString(folder.list()) + " " + file.list());
        show("time", () -> file.setLastModified(1_234_567_000L) + " " + file.lastModified());
        show("execute", () -> file.canExecute() + " " + file.setExecutable(true) + " " + file.canExecute());
        show("space", () -> file.getUsableSpace() <= file.getTotalSpace() && file.getTotalSpace() > 0);
        int here = new File("").getCanonicalPath().length();
        show("canonical", () -> new File("work/./inner/../absent/deeper/../x").getCanonicalPath().substring(here));
        show("absent", () -> new FileInputStream("work/absent"));
        show("folder", () -> new FileInputStream(folder));
        show("no parent", () -> new File("work/absent/x").createNewFile());
        show("rename", () -> file.renameTo(new File("work/moved")) + " " + file.exists() + " " + new File("work/moved").length());
        show("delete", () -> new File("work").delete() + " " + folder.delete());
        show("console", System::console);
    }
}
