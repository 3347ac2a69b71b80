package app;

import com.zaxxer.hikari.HikariDataSource;
import org.flywaydb.core.Flyway;

public class Main {
    public static void main(String[] args) {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:books");
            System.out.println(Flyway.configure().dataSource(pool).load().migrate().success);
        }
    }
}
