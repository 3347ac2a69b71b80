package app;

import jakarta.xml.bind.JAXBContext;
import jakarta.xml.bind.annotation.XmlRootElement;

public class Main {
    @XmlRootElement
    public static class Book {
        public String title = "Emma";
    }

    public static void main(String[] args) throws Exception {
        JAXBContext.newInstance(Book.class).createMarshaller().marshal(new Book(), System.out);
    }
}
