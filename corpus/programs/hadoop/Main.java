package app;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

public class Main {
    public static void main(String[] args) throws Exception {
        Configuration settings = new Configuration();
        settings.set("io.file.buffer.size", "4096");
        FileSystem files = FileSystem.getLocal(settings);
        try (FSDataOutputStream out = files.create(new Path("greeting.txt"))) {
            out.writeUTF("hello");
        }
        System.out.println(files.getFileStatus(new Path("greeting.txt")).getLen());
    }
}
