package app;

import java.io.ByteArrayOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;

public class Main {
    public static void main(String[] args) throws Exception {
        Schema schema = new Schema.Parser().parse("{\"type\": \"string\"}");
        try (DataFileWriter<String> writer = new DataFileWriter<>(new GenericDatumWriter<String>(schema))) {
            writer.setCodec(CodecFactory.bzip2Codec()).create(schema, new ByteArrayOutputStream()).append("hello");
        }
    }
}
