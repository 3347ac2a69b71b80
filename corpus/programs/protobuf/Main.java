package app;

import com.google.protobuf.Struct;
import com.google.protobuf.util.JsonFormat;

public class Main {
    public static void main(String[] args) throws Exception {
        Struct.Builder book = Struct.newBuilder();
        JsonFormat.parser().merge("{\"title\": \"Emma\"}", book);
        System.out.println(JsonFormat.printer().print(book));
    }
}
