import { privateLinkType, roles } from '../shared.bicep'

param location string
param suffix string
param isPrivate bool
param appPrincipalId string
param auditRetentionDays int
param auditPolicyIsLocked bool

var storeName = 'ststore${suffix}'

// The Functions host needs a role that could also lift a retention policy, so it has an account of its own.
module host 'storage-account.bicep' = {
  params: {
    location: location
    name: 'sthost${suffix}'
    isPrivate: isPrivate
    containerName: 'package'
    appPrincipalId: appPrincipalId
    services: [
      { name: 'blob', roleId: roles.blobOwner }
      { name: 'queue', roleId: roles.queueContributor }
      { name: 'table', roleId: roles.tableContributor }
    ]
  }
}

// The roles are on the whole account, because the app creates its tables and its other containers.
module store 'storage-account.bicep' = {
  params: {
    location: location
    name: storeName
    isPrivate: isPrivate
    containerName: 'audit'
    appPrincipalId: appPrincipalId
    services: [
      { name: 'blob', roleId: roles.blobContributor }
      { name: 'table', roleId: roles.tableContributor }
    ]
  }
}

resource retention 'Microsoft.Storage/storageAccounts/blobServices/containers/immutabilityPolicies@2024-01-01' = if (!auditPolicyIsLocked) {
  name: '${storeName}/default/audit/default'
  properties: { immutabilityPeriodSinceCreationInDays: auditRetentionDays, allowProtectedAppendWrites: true }
  dependsOn: [store]
}

output packageContainerUrl string = '${host.outputs.urls.blob}package'
output auditContainerId string = store.outputs.containerId
output privateLinks privateLinkType[] = [...host.outputs.privateLinks, ...store.outputs.privateLinks]
output settings object = {
  AzureWebJobsStorage__blobServiceUri: host.outputs.urls.blob
  AzureWebJobsStorage__queueServiceUri: host.outputs.urls.queue
  AzureWebJobsStorage__tableServiceUri: host.outputs.urls.table
  // The app keeps records at least this long, whatever its configuration says, since it could not delete them.
  COUNTERSIGN_AUDIT_DAYS: string(auditRetentionDays)
  COUNTERSIGN_STORAGE_BLOB_URL: store.outputs.urls.blob
  COUNTERSIGN_STORAGE_TABLE_URL: store.outputs.urls.table
}
