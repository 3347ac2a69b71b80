// java.util.zip: checksums, dictionaries, changing the level, damaged data, and an archive written and read back.

import java.io.*;
import java.nio.charset.Charset;
import java.util.*;
import java.util.zip.*;

public class Main {
    static final byte[] TEXT = String.join(" ", Collections.nCopies(40, "loading, linking, initialising")).getBytes();

    public static void main(String[] args) throws Exception {
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(7);
            sum.update(TEXT, 3, 100);
            System.out.println(Long.toHexString(sum.getValue()));
        }
        streams();
        exactBytes();
        archive();
    }

    static void exactBytes() throws Exception {
        byte[] text = new Random(1).ints(3000, 0, 200).boxed().collect(java.util.stream.Collectors.toList()).toString().getBytes();
        for (int level : new int[] {1, 6, 9}) {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream out = new DeflaterOutputStream(packed, new Deflater(level))) {
                out.write(text);
            }
            System.out.println("level " + level + ": " + packed.size() + " " + Arrays.hashCode(packed.toByteArray()));
        }
    }

    static void streams() throws Exception {
        byte[] packed = new byte[4000], plain = new byte[4000], dictionary = "linking".getBytes();
        Deflater deflater = new Deflater();
        deflater.setDictionary(dictionary);
        deflater.setInput(TEXT);
        int size = deflater.deflate(packed);
        deflater.setLevel(Deflater.NO_COMPRESSION);
        size += deflater.deflate(packed, size, packed.length - size);
        deflater.setInput(TEXT);
        deflater.finish();
        while (!deflater.finished()) {
            size += deflater.deflate(packed, size, 16);
        }
        System.out.println("second half stored: " + (size > TEXT.length && size < TEXT.length + 200) + " " + deflater.getAdler());

        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, size + 3);
        System.out.println(inflater.inflate(plain) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        inflater.setDictionary(dictionary);
        System.out.println(inflater.inflate(plain) + " " + inflater.finished() + " " + inflater.getRemaining() + " " + inflater.getAdler());
        inflater.reset();
        inflater.setInput(TEXT);
        try {
            inflater.inflate(plain);
        } catch (DataFormatException e) {
            System.out.println(e);
        }
    }

    static void archive() throws Exception {
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream("made.zip"))) {
            out.setComment("of the archive");
            out.putNextEntry(new ZipEntry("folder/"));
            ZipEntry entry = new ZipEntry("folder/größe");
            entry.setComment("of the entry");
            entry.setTime(1_000_000_000_000L);
            out.putNextEntry(entry);
            out.write(TEXT);
        }
        try (ZipFile zip = new ZipFile("made.zip")) {
            System.out.println(zip.getComment() + " " + Collections.list(zip.entries()) + " " + zip.getEntry("absent"));
            ZipEntry entry = zip.getEntry("folder/größe");
            byte[] read = new byte[(int) entry.getSize()];
            new DataInputStream(zip.getInputStream(entry)).readFully(read);
            System.out.println(entry.getComment() + " " + entry.getTime() + " " + entry.getCrc() + " " + Arrays.equals(read, TEXT));
        }
        Charset legacy = Charset.forName("GBK");
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream("legacy.zip"), legacy)) {
            out.putNextEntry(new ZipEntry("名"));
        }
        try (ZipFile zip = new ZipFile("legacy.zip", legacy)) {
            System.out.println(Collections.list(zip.entries()) + " " + zip.getEntry("名"));
        }
    }
}
