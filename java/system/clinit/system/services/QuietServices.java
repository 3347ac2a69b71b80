package clinit.system.services;

import android.app.NotificationChannel;
import android.app.UiModeManager;
import android.content.pm.ParceledListSlice;
import android.content.pm.UserInfo;
import android.content.res.Configuration;
import android.net.ConnectivityManager;
import android.net.Network;
import android.net.NetworkRequest;
import android.os.Bundle;
import android.os.LocaleList;
import clinit.system.Call;
import clinit.system.Implements;
import clinit.system.Phone;
import clinit.system.Replaces;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The services that apps ask at their start, answering as on a phone that is unlocked, awake, silent and offline. */
final class QuietServices {
    private QuietServices() {}

    @Implements(value = "android.os.IUserManager", ignoring = {"hasUserRestriction", "isManagedProfile", "isProfile", "isDemoUser", "getUserSerialNumber"})
    static final class Users {
        static boolean isUserUnlocked() {
            return true;
        }

        static boolean isUserUnlockingOrUnlocked() {
            return true;
        }

        static boolean isUserRunning() {
            return true;
        }

        /** The one user is no profile of another. */
        static String getProfileType() {
            return "";
        }

        static List<UserInfo> getProfiles() {
            return Collections.singletonList(new UserInfo(0, "Owner", UserInfo.FLAG_ADMIN));
        }

        static Bundle getApplicationRestrictions() {
            return new Bundle();
        }

        static Bundle getUserRestrictions() {
            return new Bundle();
        }
    }

    @Implements(
            value = "android.net.IConnectivityManager",
            ignoring = {
                "getProxy", "getDefaultProxy", "getProxyForNetwork", "getActiveNetwork", "getActiveNetworkInfo", "getNetworkInfo",
                "getNetworkCapabilities", "getLinkProperties", "isActiveNetworkMetered", "releaseNetworkRequest"
            })
    static final class Connectivity {
        static Network[] getAllNetworks() {
            return new Network[0];
        }

        @SuppressWarnings("deprecation")
        static Object getAllNetworkInfo() {
            return new android.net.NetworkInfo[0];
        }

        static int getRestrictBackgroundStatusByCaller() {
            return ConnectivityManager.RESTRICT_BACKGROUND_STATUS_DISABLED;
        }

        /** The result stands for the request when the app takes it back. No network ever meets it. */
        static NetworkRequest listenForNetwork() {
            return new NetworkRequest.Builder().build();
        }

        static NetworkRequest requestNetwork() {
            return listenForNetwork();
        }
    }

    @Implements(
            value = "android.os.IPowerManager",
            ignoring = {"acquireWakeLock", "releaseWakeLock", "isPowerSaveMode", "isDeviceIdleMode", "isLightDeviceIdleMode", "userActivity"})
    static final class Power {
        static boolean isInteractive() {
            return true;
        }

        static boolean isScreenOn() {
            return true;
        }

        static boolean isDisplayInteractive() {
            return true;
        }
    }

    /** The result of {@code addClient} is the state, in which nothing is enabled. */
    @Implements(
            value = "android.view.accessibility.IAccessibilityManager",
            ignoring = {"addClient", "getRecommendedTimeoutMillis", "getFocusStrokeWidth", "getFocusColor"})
    static final class Accessibility {
        static List<Object> getEnabledAccessibilityServiceList() {
            return new ArrayList<>();
        }

        static List<Object> getInstalledAccessibilityServiceList() {
            return new ArrayList<>();
        }
    }

    @Implements(
            value = "android.app.INotificationManager",
            ignoring = {
                "createNotificationChannelGroups", "cancelNotificationWithTag", "cancelAllNotifications", "enqueueNotificationWithTag",
                "enqueueToast", "enqueueTextToast", "cancelToast"
            })
    static final class Notifications {
        private static final Map<String, NotificationChannel> CHANNELS = new ConcurrentHashMap<>();

        static void createNotificationChannels(ParceledListSlice<NotificationChannel> channels) {
            channels.getList().forEach(channel -> CHANNELS.put(channel.getId(), channel));
        }

        static void deleteNotificationChannel(String packageName, String id) {
            CHANNELS.remove(id);
        }

        static NotificationChannel getNotificationChannel(Call call) {
            return CHANNELS.get(call.arguments[call.arguments.length - 1]);
        }

        static List<NotificationChannel> getNotificationChannels() {
            return new ArrayList<>(CHANNELS.values());
        }

        static boolean areNotificationsEnabled() {
            return true;
        }
    }

    /** A job is accepted, and its time never comes. */
    @Implements("android.app.job.IJobScheduler")
    static final class Jobs {
        private static final Map<Integer, android.app.job.JobInfo> PENDING = new ConcurrentHashMap<>();

        static int schedule(android.app.job.JobInfo job) {
            PENDING.put(job.getId(), job);
            return android.app.job.JobScheduler.RESULT_SUCCESS;
        }

        static int enqueue(android.app.job.JobInfo job) {
            return schedule(job);
        }

        static void cancel(int id) {
            PENDING.remove(id);
        }

        static void cancelAll() {
            PENDING.clear();
        }

        static Object getPendingJob(int id) {
            return PENDING.get(id);
        }

        static List<android.app.job.JobInfo> getAllPendingJobsInNamespace() {
            return new ArrayList<>(PENDING.values());
        }

        /** From API 34 they are given by namespace. */
        static Object getAllPendingJobs() {
            List<android.app.job.JobInfo> jobs = getAllPendingJobsInNamespace();
            return Phone.LEVEL < 34 ? jobs : Collections.singletonMap(null, new ParceledListSlice<>(jobs));
        }
    }

    /** {@code AppOpsManager.MODE_ALLOWED} is zero. */
    @Implements(
            value = "com.android.internal.app.IAppOpsService",
            ignoring = {"checkOperation", "checkOperationRaw", "checkOperationForDevice", "checkPackage"})
    static final class AppOps {}

    @Implements(value = "android.app.IUiModeManager", ignoring = {"getContrast", "getForceInvertState"})
    static final class UiMode {
        static int getCurrentModeType() {
            return Configuration.UI_MODE_TYPE_NORMAL;
        }

        static int getNightMode() {
            return UiModeManager.MODE_NIGHT_NO;
        }
    }

    @Implements("android.app.ILocaleManager")
    static final class Locales {
        static LocaleList getApplicationLocales() {
            return LocaleList.getEmptyLocaleList();
        }

        static LocaleList getSystemLocales() {
            return Phone.configuration().getLocales();
        }
    }

    /** These only take orders that have no effect before the process ends, or are asked about what is not there. */
    @Implements(
            value = {
                "android.app.IAlarmManager", "android.content.IContentService", "android.os.INetworkManagementService",
                "com.android.internal.view.IInputMethodManager", "com.android.internal.textservice.ITextServicesManager",
                "android.app.admin.IDevicePolicyManager", "android.content.IClipboard", "android.app.ISearchManager", "android.hardware.input.IInputManager"
            },
            ignoring = {
                "set", "remove", "notifyChange", "isBandwidthControlEnabled", "setUidCleartextNetworkPolicy", "addClient", "isSpellCheckerEnabled",
                "getCurrentSpellCheckerSubtype", "isAdminActive", "isDeviceOwnerApp", "hasPrimaryClip", "getPrimaryClip",
                "getSearchableInfo", "hideSoftInput", "showSoftInput", "isImeTraceEnabled", "getVelocityTrackerStrategy"
            })
    static final class Others {}

    /** No provider is on, so no location ever comes. */
    @Implements(
            value = "android.location.ILocationManager",
            ignoring = {
                "isProviderEnabled", "isProviderEnabledForUser", "isLocationEnabledForUser", "getLastLocation", "getBestProvider",
                "requestLocationUpdates", "removeUpdates", "getProviderProperties", "hasProvider", "geocoderIsPresent"
            })
    static final class Locations {
        static List<String> getProviders() {
            return new ArrayList<>();
        }

        static List<String> getAllProviders() {
            return new ArrayList<>();
        }
    }

    /** No socket is tied to a network. */
    @Implements(value = "android.net.NetworkUtils", ignoring = {"getBoundNetworkForProcess", "getBoundNetworkHandleForProcess", "getNetworkBoundToProcess"})
    static final class Sockets {}

    /** The phone has no sensors. */
    @Implements(value = "android.hardware.SystemSensorManager", ignoring = {"classInit", "create", "getSensorAtIndex", "getDefaultDeviceSensorAtIndex", "getDynamicSensors"})
    static final class Sensors {
        static int getNextSensor() {
            return -1;
        }
    }

    /** A device gets its browser engine from another app. */
    @Implements("android.webkit.WebViewFactory")
    static final class WebViews {
        @Replaces
        static Object getProvider() {
            throw Call.notProvided("WebView");
        }
    }

    /** It has no SIM card and no account, and its Wi-Fi is off. */
    @Implements(
            value = {"android.accounts.IAccountManager", "android.net.wifi.IWifiManager", "com.android.internal.telephony.ITelephony"},
            ignoring = {"acquireWifiLock", "releaseWifiLock", "getActivePhoneTypeForSlot", "getNetworkTypeForSubscriber", "getCallState", "getSimStateForSlotIndex"})
    static final class Unconnected {
        static Object getAccountsAsUser() {
            return new android.accounts.Account[0];
        }

        static Object getAccounts() {
            return getAccountsAsUser();
        }

        static int getWifiEnabledState() {
            return android.net.wifi.WifiManager.WIFI_STATE_DISABLED;
        }

        static String getNetworkCountryIsoForPhone() {
            return "";
        }
    }
}
